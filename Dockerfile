# A worker for Dataflow or a Flink cluster. Launch jobs from the same Python version and commit.
FROM apache/beam_python3.11_sdk:2.79.0

COPY setup.py pyproject.toml README.md constraints.txt /tmp/package/
COPY pipelines /tmp/package/pipelines
COPY quantum_transforms /tmp/package/quantum_transforms
COPY schemas /tmp/package/schemas
RUN pip install --no-cache-dir --constraint /tmp/package/constraints.txt "/tmp/package[aws,gcp]" \
    && rm -r /tmp/package

# Beam would otherwise start each worker in a fresh environment of its own.
ENV RUN_PYTHON_SDK_IN_DEFAULT_ENVIRONMENT=1
