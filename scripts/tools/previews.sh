# What `make previews` draws with: a browser and Grafana's widgets (about 500 MB).
system_package chromium chromium
system_package pngquant pngquant
system_package /usr/share/fonts/opentype/inter fonts-inter
if ! cmp -s scripts/previews/package.json "$TOOLS/previews/node_modules/.wanted"; then
  install -D -m 644 -t "$TOOLS/previews" scripts/previews/package.json
  npm install --prefix "$TOOLS/previews" --no-package-lock --no-audit --no-fund --loglevel=error
  cp scripts/previews/package.json "$TOOLS/previews/node_modules/.wanted"
fi
