# SPDX-License-Identifier: MIT
AC_ARG_VAR([NVCC], [the CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [more flags for the CUDA compiler])
AC_ARG_WITH([cuda],
	[AS_HELP_STRING([--without-cuda], [leave the CUDA kernels out, even if nvcc is found])])
AC_ARG_WITH([cuda-archs],
	[AS_HELP_STRING([--with-cuda-archs=LIST],
		[the SMs to build for, such as 72,87; the last one also gives PTX for later GPUs
		 (default: the common ones that nvcc knows)])])

AS_IF([test "$with_cuda" = no], [NVCC=],
	[AC_PATH_PROG([NVCC], [nvcc], [], [$PATH:/usr/local/cuda/bin])])
AS_IF([test "$with_cuda" = yes && test -z "$NVCC"],
	[AC_MSG_ERROR([nvcc was not found: install the CUDA toolkit, or set NVCC])])

AS_IF([test -n "$NVCC"], [
	nvcc_release=$($NVCC --version | sed -n 's/.*release \([[0-9.]]*\),.*/\1/p')
	AS_VERSION_COMPARE([$nvcc_release], [11.2], [AC_MSG_ERROR(
		[nvcc $nvcc_release is too old: use CUDA 11.2 or later, or --without-cuda])])

	known_archs=" $($NVCC --list-gpu-arch | sed 's/compute_//' | tr '\n' ' ')"
	# Tegra runs only code for its exact SM; a desktop GPU also runs that of its generation.
	AS_CASE([$host_cpu], [aarch64], [common_archs="72 87 110"], [common_archs="75 80 90 120"])
	for arch in $(echo "${with_cuda_archs:-$common_archs}" | sed 's/sm_//g; s/\.//g; s/[[,;]]/ /g'); do
		AS_CASE([$known_archs], [*" $arch "*], [
			CUDA_GENCODE="$CUDA_GENCODE -gencode arch=compute_$arch,code=sm_$arch"
			ptx_arch=$arch
		], [
			AS_IF([test -n "$with_cuda_archs"],
				[AC_MSG_ERROR([this nvcc cannot build for SM $arch; it knows$known_archs])])
		])
	done
	CUDA_GENCODE="$CUDA_GENCODE -gencode arch=compute_$ptx_arch,code=compute_$ptx_arch"
	AC_DEFINE([HAVE_CUDA_KERNELS], [1], [The CUDA kernels are built in.])
], [
	AC_MSG_NOTICE([building without the CUDA kernels: conversion will run on the CPU])
])
AC_SUBST([CUDA_GENCODE])
AM_CONDITIONAL([HAVE_NVCC], [test -n "$NVCC"])
