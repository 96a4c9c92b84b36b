# From the repository's root: docker build --file infra/Dockerfile --tag heddle .
# ONNX Runtime needs glibc, which rules out Alpine.
FROM node:24-bookworm-slim AS build
WORKDIR /opt/heddle
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build \
  && npm prune --omit=dev --ignore-scripts --no-audit --no-fund \
  && rm -r node_modules/onnxruntime-node/bin/*/darwin node_modules/onnxruntime-node/bin/*/win32

FROM node:24-bookworm-slim
RUN apt-get update \
  && apt-get install --yes --no-install-recommends bubblewrap ca-certificates git tini \
  && rm -rf /var/lib/apt/lists/*
WORKDIR /opt/heddle
COPY --from=build /opt/heddle/node_modules node_modules
COPY --from=build /opt/heddle/dist dist
COPY --from=build /opt/heddle/packs packs
COPY package.json LICENSE ./
# The link in /node_modules lets a module that is mounted anywhere import "heddle".
RUN chmod +x dist/bundle/cli/main.js \
  && ln -s /opt/heddle/dist/bundle/cli/main.js /usr/local/bin/heddle \
  && mkdir /node_modules \
  && ln -s /opt/heddle /node_modules/heddle \
  && install -d -o node -g node -m 700 /data /models

ENV NODE_ENV=production HEDDLE_DATA=/data HEDDLE_MODELS=/models HEDDLE_ADDRESS=0.0.0.0 HEDDLE_PORT=7337
# This is the image's user "node". It is given by number, so that Kubernetes can tell that it is not root.
USER 1000:1000
WORKDIR /home/node
VOLUME ["/data", "/models"]
EXPOSE 7337
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
  CMD ["node", "--eval", "fetch(`http://127.0.0.1:${process.env.HEDDLE_PORT}/health/ready`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
# As process 1, Node would ignore a signal that comes before the host has opened, and reap no orphans.
ENTRYPOINT ["tini", "--", "heddle"]
CMD ["serve"]
