"""A job's size is its work, whatever its body looked like."""

import asyncio
from threading import Event, current_thread

import pytest
from mixstrength.app.runtime.lanes import Lanes
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from mixstrength.cancellation import about_to_hold, checkpoint


def staying(until: asyncio.Event) -> Request:
    return Request({"type": "http"}, until.wait)


def lane_of(numbers: int) -> Response:
    about_to_hold(numbers)
    return Response(current_thread().name)


def test_jobs_with_large_arrays_run_one_at_a_time_and_none_is_refused():
    async def lanes_taken():
        lanes, never = Lanes(max_batches=1), asyncio.Event()
        jobs = (lanes.run(staying(never), lambda n=n: lane_of(n), True) for n in (100, 2000**2, 2000**2, 2000**2))
        return [answer.body for answer in await asyncio.gather(*jobs)]

    assert asyncio.run(lanes_taken()) == [b"jobs_0", *[b"large batches_0"] * 3]


def test_endless_jobs_make_way_for_a_quick_one_and_stop_when_their_callers_leave():
    is_in_large_lane = Event()

    def endless():
        if current_thread().name.startswith("large"):
            is_in_large_lane.set()
        while True:
            checkpoint()

    async def scene():
        lanes, left = Lanes(max_batches=8), asyncio.Event()
        long = [asyncio.create_task(lanes.run(staying(left), endless, True)) for _ in range(3)]
        try:
            quick = asyncio.create_task(lanes.run(staying(asyncio.Event()), lambda: lane_of(1), True))
            assert (await asyncio.wait_for(asyncio.shield(quick), 60)).body.startswith(b"jobs")
            assert await asyncio.to_thread(is_in_large_lane.wait, 60)
        finally:
            left.set()
        for job in long:
            with pytest.raises(ClientDisconnect):
                await job

    asyncio.run(scene())
