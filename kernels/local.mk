# SPDX-License-Identifier: MIT
include_HEADERS += kernels/camring-kernels.h kernels/camring-sample.h

# The daemon, the tools and the tests link this; users get libcamring-kernels.
noinst_LTLIBRARIES += libkernels.la
libkernels_la_SOURCES = \
	kernels/backend.h \
	kernels/bounds.h \
	kernels/cpu/avx2.c \
	kernels/cpu/avx512.c \
	kernels/cpu/band.c \
	kernels/cpu/band.h \
	kernels/cpu/byte-sampler.c \
	kernels/cpu/byte-sampler.h \
	kernels/cpu/composer.c \
	kernels/cpu/composer.h \
	kernels/cpu/cpu-backend.c \
	kernels/cpu/keeper.c \
	kernels/cpu/keeper.h \
	kernels/cpu/neon.c \
	kernels/cpu/packing.c \
	kernels/cpu/packing.h \
	kernels/cpu/plain.c \
	kernels/cpu/plain.h \
	kernels/cpu/portable.c \
	kernels/cpu/rows.h \
	kernels/cpu/sampler.c \
	kernels/cpu/sampler.h \
	kernels/cpu/scratch.c \
	kernels/cpu/scratch.h \
	kernels/cpu/simd/avx2.h \
	kernels/cpu/simd/bilinear.h \
	kernels/cpu/simd/bytes.h \
	kernels/cpu/simd/effects.h \
	kernels/cpu/simd/filter.h \
	kernels/cpu/simd/fixed.h \
	kernels/cpu/simd/interleave.h \
	kernels/cpu/simd/mosaic.h \
	kernels/cpu/simd/neon.h \
	kernels/cpu/simd/pack.h \
	kernels/cpu/simd/primitives.h \
	kernels/cpu/simd/real.h \
	kernels/cpu/simd/resample.h \
	kernels/cpu/simd/storage.h \
	kernels/cpu/simd/table.h \
	kernels/cpu/simd/target.h \
	kernels/cpu/simd/types.h \
	kernels/cpu/simd/warp.h \
	kernels/cpu/simd/x86.h \
	kernels/cpu/source.c \
	kernels/cpu/source.h \
	kernels/cpu/stages.h \
	kernels/cpu/turn.c \
	kernels/cpu/turn.h \
	kernels/cpu/workers.c \
	kernels/cpu/workers.h \
	kernels/cuda/bands.c \
	kernels/cuda/bands.h \
	kernels/cuda/context.c \
	kernels/cuda/context.h \
	kernels/cuda/cuda-backend.c \
	kernels/cuda/fatbin.S \
	kernels/cuda/launch.h \
	kernels/cuda/memory.c \
	kernels/cuda/memory.h \
	kernels/cuda/passes.c \
	kernels/cuda/passes.h \
	kernels/cuda/route.c \
	kernels/cuda/route.h \
	kernels/cuda/run.c \
	kernels/cuda/run.h \
	kernels/engine.c \
	kernels/engine.h \
	kernels/errors.c \
	kernels/errors.h \
	kernels/layers.c \
	kernels/maths/colour.h \
	kernels/maths/demosaic.h \
	kernels/maths/effects.h \
	kernels/maths/samples.h \
	kernels/maths/sampling.h \
	kernels/maths/taps.h \
	kernels/pipeline.c \
	kernels/plan/colour.c \
	kernels/plan/colour.h \
	kernels/plan/conflicts.c \
	kernels/plan/conflicts.h \
	kernels/plan/describe.c \
	kernels/plan/develop.c \
	kernels/plan/develop.h \
	kernels/plan/effects.c \
	kernels/plan/effects.h \
	kernels/plan/follower.c \
	kernels/plan/follower.h \
	kernels/plan/framing.c \
	kernels/plan/framing.h \
	kernels/plan/horizon.c \
	kernels/plan/horizon.h \
	kernels/plan/lens-limit.c \
	kernels/plan/lens-limit.h \
	kernels/plan/matrix.h \
	kernels/plan/plan.h \
	kernels/plan/planner.c \
	kernels/plan/planner.h \
	kernels/plan/scene.c \
	kernels/plan/scene.h \
	kernels/plan/sides.c \
	kernels/plan/sides.h \
	kernels/plan/survey.c \
	kernels/plan/survey.h \
	kernels/settings/keys.c \
	kernels/settings/keys.h \
	kernels/settings/palette-data.h \
	kernels/settings/palettes.c \
	kernels/settings/palettes.h \
	kernels/settings/setting.c \
	kernels/settings/setting.h \
	kernels/settings/values.c \
	kernels/settings/values.h
libkernels_la_LIBADD = libcommon.la -lm

lib_LTLIBRARIES += libcamring-kernels.la
libcamring_kernels_la_SOURCES =
libcamring_kernels_la_LIBADD = libkernels.la
libcamring_kernels_la_LDFLAGS = -version-info 1:0:0 -Wl,--version-script=$(srcdir)/kernels/camring-kernels.map
EXTRA_libcamring_kernels_la_DEPENDENCIES = kernels/camring-kernels.map
pkgconfig_DATA += kernels/camring-kernels.pc

cuda_sources = \
	kernels/cuda/device/batch.cuh \
	kernels/cuda/device/canvas.cuh \
	kernels/cuda/device/compose.cuh \
	kernels/cuda/device/finish.cuh \
	kernels/cuda/device/gather.cuh \
	kernels/cuda/device/kernels.cu \
	kernels/cuda/device/mosaic.cuh \
	kernels/cuda/device/patch.cuh \
	kernels/cuda/device/pixels.cuh \
	kernels/cuda/device/quality.cuh \
	kernels/cuda/device/real.cuh \
	kernels/cuda/device/scatter.cuh \
	kernels/cuda/device/tensor.cuh \
	kernels/cuda/device/tile.cuh \
	kernels/cuda/device/transfer.cuh
cuda_includes = kernels/cuda/launch.h kernels/plan/plan.h kernels/bounds.h kernels/camring-sample.h \
	$(filter kernels/maths/% lib/common/%.h,$(libkernels_la_SOURCES) $(libcommon_la_SOURCES))

EXTRA_DIST += $(cuda_sources) kernels/camring-kernels.map kernels/camring-kernels.pc.in
CLEANFILES += kernels/camring-kernels.pc kernels/cuda/kernels.fatbin

if HAVE_NVCC
kernels/cuda/fatbin.lo: kernels/cuda/kernels.fatbin

# The samplers compute with denormals, so no flag may flush them.
kernels/cuda/kernels.fatbin: $(cuda_sources) $(cuda_includes) Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(NVCC) -std=c++17 --threads 2 -prec-div=false -prec-sqrt=false -fatbin $(CUDA_GENCODE) \
		$(if $(filter -Werror,$(AM_CFLAGS)),-Werror all-warnings) $(NVCCFLAGS) -ftz=false \
		-I$(srcdir)/lib -I$(srcdir)/kernels -o $@ $(srcdir)/kernels/cuda/device/kernels.cu
endif
