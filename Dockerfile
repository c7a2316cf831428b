# The last stage is the service. `--target train` gives the image for training.
# Everything lies under /opt/mixstrength, which lets deploy/test_deployment.py replay this file without Docker.

FROM python:3.11-slim AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PATH=/opt/mixstrength/venv/bin:$PATH
WORKDIR /opt/mixstrength/source
COPY requirements requirements
RUN python -m venv /opt/mixstrength/venv
RUN pip install --no-deps --requirement requirements/runtime.txt
COPY . .
RUN pip install --no-deps . && pip check

FROM build AS train
RUN pip install --no-deps --requirement requirements/train.txt && pip check
USER 10001:10001
ENTRYPOINT ["mixstrength-train"]

FROM python:3.11-slim AS service
COPY --from=build /opt/mixstrength/venv /opt/mixstrength/venv
# It listens beyond loopback, so MIXSTRENGTH_PLANTS starts only with MIXSTRENGTH_API_KEYS. The probe needs no key.
ENV PATH=/opt/mixstrength/venv/bin:$PATH MIXSTRENGTH_HOST=0.0.0.0 MIXSTRENGTH_PORT=8000
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=20s \
    CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['MIXSTRENGTH_PORT'])); c.request('GET', '/health/ready'); exit(c.getresponse().status != 200)"]
CMD ["mixstrength", "serve"]
