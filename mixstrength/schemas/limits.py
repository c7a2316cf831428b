"""How much one request may hold."""

MAX_BATCH_ROWS = 100_000
MAX_BATCH_BYTES = 32 * 1024 * 1024
MAX_BODY_BYTES = 48 * 1024 * 1024  # of JSON: the most plant tests, with every field
MAX_PLANT_TESTS = 100_000
MAX_PLANT_MIXES = 5_000  # distinct ones
MAX_PLANT_CONDITIONS = 25_000  # distinct mixes, counted once for each age and curing temperature
MAX_MIX_DESIGNS = 5_000
MAX_SWEEP_POINTS = 500
MAX_PLAN_MIXES = 2_000
MAX_ID_CHARACTERS = 200
