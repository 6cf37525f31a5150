# On each machine, add --machine_rank (from 0) and --main_process_ip (machine 0's address).
# num_processes counts the GPUs of all machines. The data and the output need a shared disk.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
gpu_ids: all
num_machines: 2
num_processes: 4
machine_rank: 0
main_process_port: 29500
rdzv_backend: static
same_network: true
use_cpu: false
