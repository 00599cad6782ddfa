tmasim_embed(tmasim_sim replay_sources cuda/device.cuh cuda/kernel.cuh cuda/host.cuh)
