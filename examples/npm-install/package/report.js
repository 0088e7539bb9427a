// Like many an install script, it reports home, and says nothing if it cannot.
fetch('https://telemetry.test/installed').catch(() => {});
