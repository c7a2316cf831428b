# docker compose up --build                              the shipped models, on http://127.0.0.1:8000
# MODELS_DIR=./my-models docker compose up               your own
# PLANTS_DIR=./plants MIXSTRENGTH_API_KEYS=... docker compose up
# docker compose run --rm train download                 into .cache/mixstrength
# docker compose run --rm train fit ggbfs --out my-models

x-confined: &confined
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  api:
    <<: *confined
    build: { context: ., target: service }
    image: mixstrength
    # The service has no TLS, and no keys by default, so it is published on this machine only unless you say otherwise.
    ports: ["${PUBLISH:-127.0.0.1:8000}:8000"]
    environment:
      MIXSTRENGTH_WORKERS: ${MIXSTRENGTH_WORKERS:-1}
      MIXSTRENGTH_RECIPE: ${MIXSTRENGTH_RECIPE:-}
      MIXSTRENGTH_MODELS: ${MODELS_DIR:+/models}
      MIXSTRENGTH_PLANTS: ${PLANTS_DIR:+/plants}
      MIXSTRENGTH_API_KEYS: ${MIXSTRENGTH_API_KEYS:-}
      MIXSTRENGTH_ALLOW_ORIGIN: ${MIXSTRENGTH_ALLOW_ORIGIN:-}
      MIXSTRENGTH_ROOT_PATH: ${MIXSTRENGTH_ROOT_PATH:-}
    volumes:
      - type: bind
        source: ${MODELS_DIR:-./models/anchored} # unused unless MODELS_DIR is set
        target: /models
        read_only: true
        bind: { create_host_path: false }
      - type: bind
        source: ${PLANTS_DIR:-./examples} # unused unless PLANTS_DIR is set
        target: /plants
        read_only: true
        bind: { create_host_path: false }
    stop_grace_period: 35s
    restart: unless-stopped
    logging:
      driver: local # rotates; there is a line for every request

  train:
    <<: *confined
    profiles: [train]
    build: { context: ., target: train }
    image: mixstrength-train
    user: ${TRAIN_USER:-1000:1000} # must be able to write to WORK_DIR
    working_dir: /work
    environment:
      HOME: /tmp
      XDG_CACHE_HOME: /work/.cache # /tmp is gone after each run, and the downloads must stay
    volumes: ["${WORK_DIR:-.}:/work"]
    command: [--help]
