"""What follows from an operation's declaration: its request, its result, and a method on `Model` and on `Client`."""

from collections.abc import Callable
from functools import cached_property, partial, wraps
from inspect import signature
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, Protocol, Self, TypeVar, cast, overload

from mixstrength.schemas.base import Result

if TYPE_CHECKING:
    from mixstrength.schemas.requests import Shape

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result", bound=Result)
_Body = dict[str, Any]
# From a model's example mix, and a few made-up plant tests of it with their specimen, to named requests.
Examples = Callable[[_Body, _Body], dict[str, _Body]]


class _Model(Protocol):
    def answer(self, operation: str, body: object) -> Result: ...


class _Client(Protocol):
    def ask(self, operation: str, family: str, body: _Body) -> Result: ...


class Operation(Generic[_Arguments, _Result]):
    """`run` takes a conditioned model and the request's members. Its signature is the request's shape.

    Without `needs_weights`, the model is also conditioned on results that are known only by their mix code.
    """

    def __init__(
        self, run: Callable[Concatenate[Any, _Arguments], _Result], examples: Examples, needs_weights: bool
    ) -> None:
        self.run: Callable[..., _Result] = run
        self.examples, self.needs_weights, self._signature = examples, needs_weights, signature(run)
        self.name, self.summary = run.__name__, str(run.__doc__).splitlines()[0].removesuffix(".")
        self.result: type[_Result] = self._signature.return_annotation

    @cached_property
    def request(self) -> "Shape":
        from mixstrength.schemas.requests import Shape

        return Shape.of_function(self.run)

    @overload
    def __get__(self, owner: None, kind: type) -> Self: ...
    @overload
    def __get__(self, owner: _Model, kind: type) -> Callable[_Arguments, _Result]: ...
    @overload
    def __get__(self, owner: _Client, kind: type) -> Callable[Concatenate[str, _Arguments], _Result]: ...
    def __get__(self, owner: Any, kind: type) -> Any:
        def in_process(*arguments: Any, **options: Any) -> Any:
            return owner.answer(self.name, self._body(arguments, options))

        def remote(family: str, *arguments: Any, **options: Any) -> Any:
            return owner.ask(self.name, family, self._body(arguments, options))

        if owner is None:
            return self
        method: Any = wraps(self.run)(remote if hasattr(owner, "ask") else in_process)
        _, *parameters = self._signature.parameters.values()
        family = [signature(remote, follow_wrapped=False).parameters["family"]] if method is remote else []
        method.__signature__ = self._signature.replace(parameters=[*family, *parameters])
        return method

    def _body(self, arguments: tuple[Any, ...], options: _Body) -> _Body:
        """An argument that is None is left out."""
        _, *named = self._signature.bind(None, *arguments, **options).arguments.items()
        body = {name: value for name, value in named if value is not None}
        return {**body.pop("options", {}), **body}


class _Declare(Protocol):
    def __call__(self, run: Callable[Concatenate[Any, _Arguments], _Result]) -> Operation[_Arguments, _Result]: ...


def operation(examples: Examples, *, needs_weights: bool = True) -> _Declare:
    return cast(_Declare, partial(Operation, examples=examples, needs_weights=needs_weights))
