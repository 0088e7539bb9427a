#!/bin/sh
# Applies one SQL file, whole or not at all.
exec psql postgres://postgres:example@db --quiet --no-align --tuples-only --single-transaction --set ON_ERROR_STOP=1 --file "$1"
