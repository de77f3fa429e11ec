toolbox:
  image: registry.lab:5000/strixup/vllm-cpu:latest
  accelerator: cpu
vllm:
  model: distilbert/distilgpt2
  hub: http://hub.lab:8080
  # vLLM's CPU backend cannot place its ranks through Ray.
  executor: native
  hang-seconds: 40
  env:
    # All nodes share the processors of one machine.
    OMP_NUM_THREADS: "1"
    VLLM_CPU_OMP_THREADS_BIND: nobind
