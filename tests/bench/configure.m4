# SPDX-License-Identifier: MIT
# The benchmarks' peers. Each is optional, and nothing that is installed uses one.
AC_CHECK_LIB([yuv], [YUY2ToARGB], [AC_CHECK_HEADER([libyuv.h], [
	AC_SUBST([LIBYUV_LIBS], [-lyuv])
	AC_DEFINE([HAVE_LIBYUV], [1], [Benchmark beside libyuv.])
])])

PKG_CHECK_MODULES([SWSCALE], [libswscale libavutil],
	[AC_DEFINE([HAVE_SWSCALE], [1], [Benchmark beside swscale.])], [:])

# Its pkg-config file comes only with the whole of OpenCV. Naming the C++ compiler here, instead of
# by AC_PROG_CXX, keeps it out of libtool and of every other build.
AC_ARG_VAR([OPENCV_CXX], [the C++ compiler and flags for the benchmarks' OpenCV peer])
: "${OPENCV_CXX:=c++ -std=c++23 -O2 -isystem /usr/include/opencv4}"
AC_MSG_CHECKING([for OpenCV's imgproc])
AS_IF([test "$cross_compiling" != yes &&
       echo '#include <opencv2/imgproc.hpp>' | $OPENCV_CXX -E -x c++ - >/dev/null 2>&1],
	[have_opencv=yes; AC_DEFINE([HAVE_OPENCV], [1], [Benchmark beside OpenCV.])], [have_opencv=no])
AC_MSG_RESULT([$have_opencv])
AM_CONDITIONAL([HAVE_OPENCV], [test "$have_opencv" = yes])

AC_CHECK_LIB([iceoryx_binding_c], [iox_runtime_init], [
	for directory in /usr/include/iceoryx/v2.* /usr/local/include/iceoryx/v2.*; do
		AS_IF([test -d "$directory/iceoryx_binding_c"], [
			AC_SUBST([ICEORYX_CFLAGS], ["-I$directory"])
			AC_SUBST([ICEORYX_LIBS], [-liceoryx_binding_c])
			AC_DEFINE([HAVE_ICEORYX], [1], [Benchmark beside iceoryx.])
			break
		])
	done
])

AC_ARG_WITH([npp], [AS_HELP_STRING([--with-npp=DIR],
	[where NPP's include/ and lib/ are, for the GPU benchmark (default: with nvcc)])])
AC_MSG_CHECKING([for NPP])
AS_IF([test -n "$NVCC"], [CUDA_HOME=$(dirname "$(dirname "$(readlink -f "$(command -v $NVCC)")")")])
AS_CASE([$with_npp], [yes|""], [NPP_HOME=$CUDA_HOME], [NPP_HOME=$with_npp])
AS_IF([test -n "$NVCC" && test -f "$NPP_HOME/include/nppi.h"], [
	have_npp=yes
	AC_SUBST([NPP_CFLAGS], ["-I$CUDA_HOME/include -I$NPP_HOME/include"])
	AC_DEFINE([HAVE_NPP], [1], [Benchmark beside NPP.])
], [have_npp=no])
AC_MSG_RESULT([$have_npp])
AC_SUBST([CUDA_HOME])
AC_SUBST([NPP_HOME])
AM_CONDITIONAL([HAVE_NPP], [test "$have_npp" = yes])
