# Sourced by the run scripts. Makes .venv with the tested versions, and sets $root and $python.
# usage: ensure_environment [EXTRAS], as in: ensure_environment test,lint

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=${QUANTUM_TRANSFORMS_VENV:-$root/.venv}
python=$venv/bin/python

# Beam and Stim have no build for a later Python.
version=$(cat "$root/.python-version")

is_supported() {
  "$1" -c 'import sys; sys.exit("%d.%d" % sys.version_info[:2] != sys.argv[1])' "$version" 2>/dev/null
}

find_python() {
  local candidate
  if [ -n "${PYTHON:-}" ] && ! is_supported "$PYTHON"; then
    echo "error: \$PYTHON is $PYTHON, but expected Python $version. Name that, or unset it." >&2
    return 2
  fi
  for candidate in ${PYTHON:+"$PYTHON"} "python$version" python3; do
    if is_supported "$candidate"; then
      echo "$candidate"
      return
    fi
  done
  echo "error: found no Python $version. Install it, or name it in \$PYTHON." >&2
  return 2
}

ensure_environment() {
  local extras=${1:-} base stamp aside
  stamp=$venv/.installed-$( (cat "$root/setup.py" "$root/constraints.txt"; echo "$root $extras") | cksum | cut -d' ' -f1)
  [ -e "$stamp" ] && is_supported "$python" && return
  if ! is_supported "$python" || ! "$python" -m pip --version >/dev/null 2>&1; then
    # pyenv's shims otherwise go by the folder that the script is called from.
    local -x PYENV_VERSION=$version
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
  # Qrisp says that it needs an earlier Python, though our tests pass with it on this one.
  "$python" -m pip install --quiet --no-compile --constraint "$root/constraints.txt" \
    --ignore-requires-python --editable "${root}[qrisp${extras:+,$extras}]" >&2
  # pip would compile on one core. Some packages hold files that are no valid Python.
  "$python" -m compileall -qq -j 0 -x '/tests?/' "$venv/lib" "$root/quantum_transforms" "$root/pipelines" >/dev/null 2>&1 || true
  touch "$stamp"
}

# Clifft gets an environment of its own. With an older Python at hand, the tests then have a branch
# that runs on one.
ensure_clifft_environment() {
  export QUANTUM_TRANSFORMS_CLIFFT_PYTHON=$venv/clifft/bin/python
  [ -e "$venv/clifft/.installed" ] && return
  PYENV_VERSION=3.12 python3.12 -m venv "$venv/clifft" 2>/dev/null || "$python" -m venv "$venv/clifft"
  "$QUANTUM_TRANSFORMS_CLIFFT_PYTHON" -m pip install --quiet clifft==0.14.0 >&2
  touch "$venv/clifft/.installed"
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
      echo "error: $tool is not installed. Flink needs Java 25 and Maven 3.10." >&2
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
  export QUANTUM_TRANSFORMS_FLINK=$venv/flink-2.1.3
  [ -d "$QUANTUM_TRANSFORMS_FLINK" ] && return
  local download
  download=$(mktemp -d "$venv/download.XXXX")
  "$python" -m pip download --quiet --no-deps --no-build-isolation --dest "$download" \
    apache-flink-libraries==2.1.3 >&2
  tar --extract --file "$download"/*.tar.gz --directory "$download" --strip-components 1
  mv "$download/deps/lib" "$QUANTUM_TRANSFORMS_FLINK"
  rm -r "$download"
}
