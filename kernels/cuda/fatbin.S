/* SPDX-License-Identifier: MIT */
/* The compiled kernels, as data. Without nvcc there are only zeros, which the driver refuses. */
	.section .rodata
	.balign 16
	.global camring_fatbin
	.hidden camring_fatbin
camring_fatbin:
#ifdef HAVE_CUDA_KERNELS
	.incbin "kernels/cuda/kernels.fatbin"
#else
	.zero 64
#endif

	.section .note.GNU-stack, "", %progbits
