#!/usr/bin/env bash
# Builds @tensorflow/tfjs-node-gpu in DIR, on conda-forge's CPU libtensorflow in place of the CUDA one that its
# installer downloads. Needs Linux, micromamba, make, a C++ compiler and Python, and `npm ci` to have run.
#
#   tools/install-tensorflow.sh .cache/tensorflow
#   export NODE_PATH=$PWD/.cache/tensorflow/node_modules LD_LIBRARY_PATH=$PWD/.cache/tensorflow/lib
set -euo pipefail

if [ $# -ne 1 ]; then
  echo "Usage: $0 DIR" >&2
  exit 2
fi
mkdir -p "$1"
dir=$(realpath "$1")
repo=$(realpath "$(dirname "$0")/..")
library=$dir/libtensorflow
modules=$dir/node_modules
binding=$modules/@tensorflow/tfjs-node-gpu

cd "$repo/packages/engine"
tfjs=$(node -p "path.dirname(require.resolve('@tensorflow/tfjs/package.json'))")
version=$(node -p "require('@tensorflow/tfjs/package.json').version")
node_home=$(node -p "path.resolve(fs.realpathSync(process.execPath), '../..')")

# Passes only if the binding computes on the repository's own TF.js.
check() {
  NODE_PATH=$modules LD_LIBRARY_PATH=$dir/lib TF_CPP_MIN_LOG_LEVEL=2 node -e "
    const tf = require('@tensorflow/tfjs-core');
    assert.equal(require('$binding').version['tfjs-node'], '$version');
    assert.equal(tf.getBackend(), 'tensorflow');
    assert.deepEqual(tf.matMul([[1, 2]], [[3], [4]]).arraySync(), [[11]]);"
}

if ! check 2>/dev/null; then
  rm -rf "$library" "$modules"
  micromamba create --yes --quiet --prefix "$library" --override-channels --channel conda-forge 'libtensorflow=2.19=cpu*'
  npm install --prefix "$dir" --ignore-scripts --no-save --no-audit --no-fund "@tensorflow/tfjs-node-gpu@$version"

  # A second copy of TF.js would have a Tensor class of its own.
  find "$modules/@tensorflow" -mindepth 1 -maxdepth 1 ! -name tfjs-node-gpu -exec rm -rf {} +
  ln -s "$tfjs" "$modules/@tensorflow/tfjs"

  mkdir -p "$binding/deps"
  ln -s "$library/include" "$library/lib" "$binding/deps/"
  # Node's own headers spare a download.
  (cd "$binding" && npm exec --no -- node-pre-gyp configure build --nodedir="$node_home" --loglevel=error >/dev/null)

  # The binding's rpath finds every library but the C++ one: Node has loaded the system's by then, which may be too old.
  mkdir -p "$dir/lib"
  ln -sf "$library/lib/libstdc++.so.6" "$dir/lib/"
  check
fi
echo "tfjs-node-gpu $version is ready: set NODE_PATH=$modules and LD_LIBRARY_PATH=$dir/lib"
