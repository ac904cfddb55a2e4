# The local cluster is for this machine alone.
rest.bind-address: localhost
jobmanager.bind-host: localhost
taskmanager.bind-host: localhost
taskmanager.host: localhost
