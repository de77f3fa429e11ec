# The worker, for docker-compose.yml.
FROM maven:3.9.9-eclipse-temurin-17 AS build
WORKDIR /source
COPY . .
RUN mvn --batch-mode --quiet -Dquick package \
  && mkdir /opt/strixup \
  && tar -xzf engine/cli/target/strixup-*.tar.gz -C /opt/strixup --strip-components=1

FROM eclipse-temurin:17.0.15_6-jre-jammy
# The worker reads the user's keys, so it runs under the user's id.
ARG UID=1000
RUN apt-get update \
  && apt-get install --yes --no-install-recommends openssh-client \
  && rm -rf /var/lib/apt/lists/* \
  && useradd --non-unique --uid "$UID" --create-home strixup \
  && install --directory --owner strixup --mode 700 /state
COPY --from=build /opt/strixup /opt/strixup
ENV PATH=/opt/strixup/bin:$PATH
USER strixup
ENTRYPOINT ["strixup"]
CMD ["worker"]
