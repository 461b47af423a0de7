# H2O's server, which comes inside its Python package.
system_package java default-jre-headless
if [ ! -f "$TOOLS/h2o/h2o.jar" ]; then
  python3 -m venv "$TOOLS/h2o/venv"
  "$TOOLS/h2o/venv/bin/pip" install -q --no-deps --no-compile 'h2o==3.46.*' || missing "h2o (pip)"
  mv "$TOOLS"/h2o/venv/lib/*/site-packages/h2o/backend/bin/h2o.jar "$TOOLS/h2o"
  rm -rf "$TOOLS/h2o/venv"
fi
