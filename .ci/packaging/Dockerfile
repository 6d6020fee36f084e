# The release workflow unpacks each Linux archive into a folder that is named after its processor.
FROM gcr.io/distroless/cc-debian12:nonroot
ARG TARGETARCH
COPY ${TARGETARCH}/mcp-migrate /usr/local/bin/mcp-migrate
ENTRYPOINT ["mcp-migrate"]
