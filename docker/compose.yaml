name: probmesh

x-probmesh: &probmesh
  image: probmesh
  build:
    context: ..
    dockerfile: docker/Dockerfile

x-triton: &triton
  image: probmesh-triton
  build:
    context: ..
    dockerfile: docker/Dockerfile.triton
  restart: unless-stopped
  shm_size: 1g
  # Triton has no passwords, so only the other services can reach it.
  networks:
    default:
      aliases: [triton]
  volumes:
    # A new named volume takes the image's own repository, which has the shipped model.
    - ${PROBMESH_TRITON_REPOSITORY:-models}:/models:ro
  healthcheck:
    test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8000/v2/health/ready"]
    interval: 5s
    retries: 60

services:
  elasticsearch:
    image: docker.elastic.co/elasticsearch/elasticsearch:${ELASTIC_VERSION:-9.1.5}
    restart: unless-stopped
    environment:
      discovery.type: single-node
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false"
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?set it in docker/.env}
    mem_limit: ${ELASTIC_MEMORY:-8g}
    ports: ["127.0.0.1:9200:9200"]
    volumes: [indices:/usr/share/elasticsearch/data]
    healthcheck:
      test: [CMD-SHELL, 'curl --fail --silent --user "elastic:$$ELASTIC_PASSWORD" http://127.0.0.1:9200/_cluster/health']
      interval: 5s
      retries: 60

  kibana-password:
    <<: *probmesh
    depends_on:
      elasticsearch: { condition: service_healthy }
    environment:
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?set it in docker/.env}
      KIBANA_SYSTEM_PASSWORD: ${KIBANA_SYSTEM_PASSWORD:?set it in docker/.env}
    command:
      - python
      - -c
      - |
        from os import environ
        from elasticsearch import Elasticsearch
        client = Elasticsearch("http://elasticsearch:9200", basic_auth=("elastic", environ["ELASTIC_PASSWORD"]))
        client.security.change_password(username="kibana_system", password=environ["KIBANA_SYSTEM_PASSWORD"])

  gateway:
    <<: *probmesh
    restart: unless-stopped
    depends_on:
      elasticsearch: { condition: service_healthy }
    # It has no credentials: Kibana and each visitor of the page bring their own.
    command: [mesh-search, serve, --host, 0.0.0.0, --allow-host, gateway, --url, "http://elasticsearch:9200"]
    ports: ["127.0.0.1:9280:9280"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9280/_probmesh/health')"]
      interval: 5s
      retries: 60

  kibana:
    image: docker.elastic.co/kibana/kibana:${ELASTIC_VERSION:-9.1.5}
    restart: unless-stopped
    depends_on:
      kibana-password: { condition: service_completed_successfully }
      gateway: { condition: service_healthy }
    environment:
      ELASTICSEARCH_HOSTS: http://gateway:9280
      ELASTICSEARCH_USERNAME: kibana_system
      ELASTICSEARCH_PASSWORD: ${KIBANA_SYSTEM_PASSWORD:?set it in docker/.env}
      XPACK_ENCRYPTEDSAVEDOBJECTS_ENCRYPTIONKEY: ${KIBANA_ENCRYPTION_KEY:?set it in docker/.env}
      TELEMETRY_OPTIN: "false"
    ports: ["127.0.0.1:5601:5601"]

  triton-gpu:
    <<: *triton
    profiles: [gpu]
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: all, capabilities: [gpu] }

  triton-cpu:
    <<: *triton
    profiles: [cpu]

  ingest:
    <<: *probmesh
    profiles: [tools]
    depends_on:
      elasticsearch: { condition: service_healthy }
    environment:
      PROBMESH_URL: http://elasticsearch:9200
      PROBMESH_USERNAME: elastic
      PROBMESH_PASSWORD: ${ELASTIC_PASSWORD:?set it in docker/.env}
    entrypoint: [mesh-ingest, --model, "triton://triton:8001/builtin"]
    command: [--help]
    volumes:
      - ${PROBMESH_DATA:-..}:/data:ro
      # Rejects and downloads of MeSH outlast the container.
      - ingest:/home/probmesh

volumes:
  indices:
  ingest:
  models:
