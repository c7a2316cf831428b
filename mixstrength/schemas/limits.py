"""How much one request may hold."""

MAX_BATCH_ROWS = 100_000
MAX_BATCH_BYTES = 32 * 1024 * 1024
MAX_BODY_BYTES = 48 * 1024 * 1024  # of JSON: the most plant tests, with every field
MAX_PLANT_TESTS = 100_000
MAX_MIX_DESIGNS = 5_000
MAX_SWEEP_POINTS = 500
MAX_PLAN_MIXES = 2_000
MAX_ID_CHARACTERS = 200
MAX_LOG_READINGS = 1_100_000  # two years by the minute
