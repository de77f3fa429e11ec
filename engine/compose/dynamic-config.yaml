# A call goes straight to the worker that scheduled it.
system.enableActivityEagerExecution:
  - value: true
