# accelerate launch --config_file configs/accelerate/one_gpu.yaml train.py ...
compute_environment: LOCAL_MACHINE
distributed_type: "NO"
num_machines: 1
num_processes: 1
use_cpu: false
mixed_precision: "no" # demoner's own `precision` setting then chooses by the GPU.
