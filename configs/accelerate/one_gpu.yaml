# accelerate launch --config_file configs/accelerate/one_gpu.yaml train.py ...
# With no mixed_precision here, demoner chooses bf16 or fp16 by the GPU.
compute_environment: LOCAL_MACHINE
distributed_type: "NO"
num_machines: 1
num_processes: 1
use_cpu: false
