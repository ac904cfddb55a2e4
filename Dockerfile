# A worker for Dataflow or a Flink cluster. Launch jobs from the same Python version and commit.
FROM apache/beam_python3.14_sdk:2.79.0

COPY setup.py pyproject.toml README.md constraints.txt /tmp/package/
COPY pipelines /tmp/package/pipelines
COPY quantum_transforms /tmp/package/quantum_transforms
COPY schemas /tmp/package/schemas
# Qrisp says that it needs an earlier Python, though our tests pass with it on this one.
RUN pip install --no-cache-dir --constraint /tmp/package/constraints.txt \
    --ignore-requires-python "/tmp/package[aws,gcp,qrisp]" \
    && rm -r /tmp/package

# Beam would otherwise start each worker in a fresh environment of its own.
ENV RUN_PYTHON_SDK_IN_DEFAULT_ENVIRONMENT=1
