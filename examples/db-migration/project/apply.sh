#!/bin/sh
# Applies one SQL file, whole or not at all.
exec psql --host localhost --username postgres --single-transaction --set ON_ERROR_STOP=1 --file "$1"
