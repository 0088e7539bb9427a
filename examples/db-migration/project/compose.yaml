services:
  db:
    image: postgres:17
    environment:
      POSTGRES_PASSWORD: example
    volumes:
      - ./schema.sql:/docker-entrypoint-initdb.d/schema.sql
