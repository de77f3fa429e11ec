version: 1
name: attic
ssh:
  config: /tmp/attic/ssh_config
nodes:
  - ssh: node1
  - ssh: node2
toolbox:
  image: registry.lab:5000/strixup/llama-cpu:latest
  accelerator: cpu
llama:
  model: lab/SmolLM2-135M-Instruct-GGUF:Q8_0
  hub: http://hub.lab:8080
  nodes: all
  hang-seconds: 40
  # All nodes share the processors of one machine.
  threads: 1
  flags: [--temp, "0.8"]
upgrade:
  least-speed: 10
