"""The package, which Beam ships to workers with `--setup_file`."""

import re
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent
VERSION = re.findall(r'__version__ = "(.+)"', (HERE / "quantum_transforms/__init__.py").read_text())
# Qrisp says that it needs a Python before 3.14, so there it takes --ignore-requires-python.
QRISP = "qrisp>=0.9.9,<0.10"

setup(
    name="quantum-transforms",
    version=VERSION[0],
    description="Mutation testing and differential testing for quantum programs, on Apache Beam",
    long_description=(HERE / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    # The project runs on the Python of .python-version. But the pytest plug-in is installed in a
    # user's own environment, and one with Qrisp has 3.13 at most.
    python_requires=">=3.13",
    packages=[
        *find_packages(include=["pipelines", "quantum_transforms", "quantum_transforms.*"]),
        "quantum_transforms.schemas",
    ],
    package_dir={"quantum_transforms.schemas": "schemas"},
    package_data={
        "quantum_transforms": ["py.typed"],
        "quantum_transforms.schemas": ["*.avsc"],
        "quantum_transforms.report": ["templates/*"],
    },
    include_package_data=False,
    install_requires=[
        # runner/beam_internals.py and branches/qiskit/circuits.py lean on private APIs.
        "apache-beam>=2.79,<2.80",
        "cirq-core>=1.8,<2",
        "fastavro>=1.16,<2",
        "fasteners>=0.20",
        "jinja2>=3.1",
        "loky>=3.7,<4",
        "networkx>=3",
        "numba>=0.68",
        "numpy>=2.4",
        "openqasm3[parser]>=1.0.2,<2",
        "packaging>=24",
        "pandas>=2",
        "platformdirs>=4",
        "ply>=3.11",
        "psutil>=7",
        "pydantic>=2.14,<3",
        "qiskit>=2.6,<3",
        "qiskit-aer>=0.18",
        "qiskit-qasm3-import>=0.6,<0.7",
        f"{QRISP}; python_version < '3.14'",
        "requests>=2.32",
        "rich>=15",
        "scipy>=1.17",
        "stim>=1.16,<2",
        "sympy>=1.13",
        "tqdm>=4",
        "zstandard>=0.26",
    ],
    entry_points={
        "console_scripts": [
            "quantum-transforms = pipelines.__main__:run",
            "quantum-transforms-worker = quantum_transforms.runner.boot:main",
        ],
        "pytest11": ["quantum_transforms = quantum_transforms.pytest_plugin.plugin"],
    },
    extras_require={
        "netqmpi": ["netqmpi>=0.3.1,<0.4"],
        "pennylane": ["pennylane>=0.45"],
        "pytket": ["pytket>=2.18,<3"],
        "qrisp": [QRISP],
        "aws": ["apache-beam[aws]"],
        "gcp": ["apache-beam[gcp]", "build"],
        "benchmark": ["mqt.bench", "mqt.ddsim>=2.7", "mutmut", "playwright", "qsimcirq", "qulacs"],
        "test": [
            "amazon-braket-default-simulator",
            "build",
            "flask",
            "flask-cors",
            "hypothesis",
            "jsonschema",
            "moto[s3]",
            "pennylane",
            "playwright",
            "pytest>=8,<10",
            "pytest-timeout",
            "pytest-xdist",
            "pytket",
            "setuptools>=84",
        ],
        "lint": ["import-linter", "mypy", "pytest", "ruff"],
    },
)
