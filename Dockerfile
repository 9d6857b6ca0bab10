# The page and the HTTP API. docs/api.md says how to run it.
FROM python:3.14-slim AS build
COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN python -m venv /opt/lesionkit \
    && /opt/lesionkit/bin/pip install --quiet --no-cache-dir --only-binary :all: "/source[web,dicom]"

FROM python:3.14-slim
COPY --from=build /opt/lesionkit /opt/lesionkit
ENV PATH=/opt/lesionkit/bin:$PATH MPLCONFIGDIR=/tmp/matplotlib
USER 65534:65534
EXPOSE 8000
HEALTHCHECK --start-period=30s CMD ["python", "-m", "lesionkit.web.probe", "8000"]
# It refuses to start without LESIONKIT_TOKEN.
ENTRYPOINT ["lesionkit", "serve", "--host", "0.0.0.0", "--port", "8000"]
