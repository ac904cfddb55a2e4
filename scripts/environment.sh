# Sourced by the run scripts. Makes .venv with the tested versions, and sets $root and $python.
# usage: ensure_environment [EXTRAS], as in: ensure_environment test,lint

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=${QUANTUM_TRANSFORMS_VENV:-$root/.venv}
python=$venv/bin/python

# Qrisp does not run on Python 3.14.
is_supported() {
  "$1" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' 2>/dev/null
}

find_python() {
  local candidate
  if [ -n "${PYTHON:-}" ] && ! is_supported "$PYTHON"; then
    echo "error: \$PYTHON is $PYTHON, but expected Python 3.11, 3.12 or 3.13. Name one of those." >&2
    return 2
  fi
  for candidate in ${PYTHON:+"$PYTHON"} python3.11 python3.12 python3.13 python3; do
    if is_supported "$candidate"; then
      echo "$candidate"
      return
    fi
  done
  echo "error: found no Python 3.11, 3.12 or 3.13. Install one, or name it in \$PYTHON." >&2
  return 2
}

ensure_environment() {
  local extras=${1:-} base stamp aside
  stamp=$venv/.installed-$( (cat "$root/setup.py" "$root/constraints.txt"; echo "$root $extras") | cksum | cut -d' ' -f1)
  [ -e "$stamp" ] && is_supported "$python" && return
  if ! is_supported "$python" || ! "$python" -m pip --version >/dev/null 2>&1; then
    base=$(find_python)
    if [ -e "$venv/pyvenv.cfg" ] && ! is_supported "$python"; then
      # It may hold packages of the user's own, so it is not deleted.
      aside=$(mktemp -d "$venv.unusable.XXXX")
      mv "$venv" "$aside/"
      echo "The Python of $venv cannot run this. That environment is now in $aside." >&2
    fi
    "$base" -m venv "$venv"
  fi
  echo "Installing into $venv. This happens once, and takes a minute or two." >&2
  "$python" -m pip install --quiet --no-compile --constraint "$root/constraints.txt" \
    --editable "$root${extras:+[$extras]}" >&2
  # pip would compile on one core. Some packages hold files that are no valid Python.
  "$python" -m compileall -qq -j 0 -x '/tests?/' "$venv/lib" "$root/quantum_transforms" "$root/pipelines" >/dev/null 2>&1 || true
  touch "$stamp"
}

# Clifft needs Python 3.12, so it gets an environment of its own. Its tests skip without one.
ensure_clifft_environment() {
  local candidate
  export QUANTUM_TRANSFORMS_CLIFFT_PYTHON=$venv/clifft/bin/python
  [ -e "$venv/clifft/.installed" ] && return
  for candidate in 3.12 3.13 3.14; do
    # The variable is for pyenv, whose shims otherwise hide the versions that are not selected.
    if PYENV_VERSION=$candidate "python$candidate" -m venv "$venv/clifft" 2>/dev/null; then
      "$QUANTUM_TRANSFORMS_CLIFFT_PYTHON" -m pip install --quiet clifft==0.14.0 >&2
      touch "$venv/clifft/.installed"
      return
    fi
  done
}

# The schema that mutation-report.json is checked against comes from npm. Its test skips without.
ensure_report_schema() {
  export QUANTUM_TRANSFORMS_NODE_MODULES=$venv/node/node_modules
  if [ ! -d "$QUANTUM_TRANSFORMS_NODE_MODULES" ] && command -v npm >/dev/null; then
    npm install --silent --no-audit --no-fund --prefix "$venv/node" mutation-testing-report-schema@3 >&2
  fi
}

# Beam's runner for Flink, as flink/target/job-server.jar and job-server-cluster.jar.
ensure_flink_jars() {
  local tool
  for tool in java mvn; do
    if ! command -v "$tool" >/dev/null; then
      echo "error: $tool is not installed. Flink needs Java 17 and Maven." >&2
      return 2
    fi
  done
  if [ ! "$root/flink/target/job-server-cluster.jar" -nt "$root/flink/pom.xml" ]; then
    echo "Assembling Beam's Flink runner with Maven. This happens once." >&2
    mvn --batch-mode --quiet --file "$root/flink/pom.xml" clean package >&2
  fi
}

# Flink's own distribution, which its makers publish in a package for Python.
ensure_flink_distribution() {
  export QUANTUM_TRANSFORMS_FLINK=$venv/flink-1.20.5
  [ -d "$QUANTUM_TRANSFORMS_FLINK" ] && return
  local download
  download=$(mktemp -d "$venv/download.XXXX")
  "$python" -m pip download --quiet --no-deps --no-build-isolation --dest "$download" \
    apache-flink-libraries==1.20.5 >&2
  tar --extract --file "$download"/*.tar.gz --directory "$download" --strip-components 1
  mv "$download/deps/lib" "$QUANTUM_TRANSFORMS_FLINK"
  rm -r "$download"
}
