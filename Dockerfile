# Serves `starter`, with the light install. This file has not been built: see docs/install.md.
FROM python:3.13-slim
RUN --mount=target=/source \
    pip install --no-cache-dir --no-compile --constraint /source/constraints.txt /source/light
# The user below cannot write bytecode, so what a server imports is compiled here.
RUN python -c "import pcl_detect.cli, pcl_detect.server.serve, pcl_detect.models.onnx_trunk"
RUN useradd --create-home pcl
USER pcl
# The image holds the encoder, so that a container needs no network.
RUN python -c "from pcl_detect import Detector; Detector.load('starter')"
EXPOSE 8000
ENTRYPOINT ["pcl"]
CMD ["serve", "--host", "0.0.0.0"]
