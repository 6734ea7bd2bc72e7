#!/usr/bin/env bash
# Usage: relay.sh SERVICE, in the node's network.
# Joins standard input and output to the Service's ready pod, as a Service's address would.
set -euo pipefail
path='{.items[0].endpoints[?(@.conditions.ready==true)].addresses[0]}:{.items[0].ports[0].port}'
pod=$(kubectl get endpointslices --selector="kubernetes.io/service-name=$1" --output="jsonpath=$path")
[[ $pod != :* ]]
# A deleted pod may vanish without closing. Without TCP_USER_TIMEOUT (6:18), that shows after 15 minutes.
exec socat STDIO "TCP:$pod,nodelay,connect-timeout=2,setsockopt-int=6:18:15000"
