# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034,SC2154
# The stages of scripts/test. Each starts in $work; the slow ones come first, so that no core is
# left idle at the end.
stages=(check oldest sanitizers aarch64 packages emulated vm-pictures nvcc vm-faults vm-service
	distcheck lint library peers pip from-source threads model fuzz bench)

# Configures $work/NAME once, enters it, and makes the targets in $targets.
build() { # build NAME [CONFIGURE_OPTION...]
	mkdir -p "$work/$1"
	cd "$work/$1" || return
	in_build configure_and_make "${@:2}"
}

# Two stages may share a build, but not its make.
in_build() {
	(
		flock 9
		"$@" 9>&-
	) 9>.lock
}

configure_and_make() {
	[ -f Makefile ] || ../../configure --enable-werror "$@"
	make --keep-going
}

# What most users build. The virtual machine's loader searches its prefix.
plain_build() {
	build plain --without-cuda --prefix=/usr --sysconfdir=/etc
}

make_check() {
	in_build make check VERBOSE=1
}

need_debian_x86() {
	[[ $(uname -m) = x86_64 && $(</etc/os-release) = *$'\nID=debian'* ]] ||
		skip "it needs Debian on x86-64"
}

stage_check() {
	plain_build
	make_check
}

stage_sanitizers() {
	build sanitizers --without-cuda \
		CFLAGS="-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all"
	CAMRING_TEST_THIN=6 make_check
}

# Sets $venv to a virtual environment that has these.
use_python_packages() {
	need python3-venv
	venv=$cache/python-$(echo "$*" | fingerprint)
	cached "${venv##*/}" sh -c '/usr/bin/python3 -m venv . && bin/pip install --no-compile "$@"' sh "$@"
}

stage_lint() {
	need clang-format-22 clang-tidy-22 shellcheck
	git -C "$top" rev-parse 2>/dev/null || skip "it needs a git checkout"
	use_python_packages mypy==2.5.0 numpy==2.4.6 ruff==0.17.8
	plain_build
	PATH=$venv/bin:$PATH BUILD=$PWD "$top/scripts/lint"
}

stage_peers() {
	use_python_packages matplotlib==3.11.2 opencv-python-headless==5.1.0.95 pytest==9.2.0
	plain_build
	PYTHON=$venv/bin/python "$top/tests/kernels/peers/run"
}

stage_threads() {
	need clang-22 libclang-rt-22-dev
	plain_build
	in_build make check-tsan
}

stage_model() {
	need spin
	plain_build
	in_build make check-model
}

stage_fuzz() {
	need clang-22 libclang-rt-22-dev
	plain_build
	in_build make check-fuzz
}

stage_bench() {
	need g++
	plain_build
	in_build make bench-programs
}

stage_aarch64() {
	local release
	need_debian_x86
	need binutils-aarch64-linux-gnu patchelf qemu-user
	cached "gcc-$newest_release" unpack_cross_gcc
	read -r _ release < <(debian_mirror)
	use_sysroot "$release" arm64 aarch64-linux-gnu
	build aarch64 --without-cuda --host=aarch64-linux-gnu CFLAGS=-O2 \
		CC="$cache/gcc-$newest_release/usr/bin/aarch64-linux-gnu-gcc-16 --sysroot=$sysroot"
	QEMU_LD_PREFIX=$sysroot CAMRING_TEST_THIN=10 CAMRING_TEST_NEED=neon CAMRING_TEST_BACKEND=neon \
		make check-kernels LOG_COMPILER=qemu-aarch64 VERBOSE=1
}

stage_emulated() {
	plain_build
	in_build make check-emulated
}

# The installed toolkit, for a Jetson Orin's SM.
stage_nvcc() {
	PATH=$PATH:/usr/local/cuda/bin command -v nvcc || skip "the CUDA toolkit is not installed"
	need g++
	build nvcc --with-cuda --with-cuda-archs=87 --prefix=/usr --sysconfdir=/etc
}

# glibc 2.31 and CUDA 11.2, for a Jetson Xavier's SM. That nvcc needs an old g++ beside it.
stage_oldest() {
	need_debian_x86
	use_sysroot "$oldest_release" amd64 x86_64-linux-gnu g++-9
	cached "nvcc-$oldest_release" unpack_nvcc
	build oldest --with-cuda --with-cuda-archs=72 CFLAGS=-O0 \
		CC="gcc --sysroot=$sysroot" \
		NVCC="$cache/nvcc-$oldest_release/usr/lib/nvidia-cuda-toolkit/bin/nvcc" \
		NVCCFLAGS="-ccbin $sysroot/usr/bin/g++-9 -Xcompiler --sysroot=$sysroot"
}

# In a folder of its own, so that it does not hold up the stages that share the plain build.
stage_distcheck() {
	mkdir -p distcheck
	cd distcheck || return
	../../configure --without-cuda
	CAMRING_TEST_THIN=10 make distcheck VERBOSE=1 \
		DISTCHECK_CONFIGURE_FLAGS="--enable-werror --without-cuda"
}

# Installs the plain build under the folder $work/plain/staged/NAME.
staged_install() {
	plain_build
	staged=$PWD/staged/$1
	rm -rf "$staged"
	in_build make install DESTDIR="$staged" >/dev/null
}

stage_library() {
	need g++
	staged_install library
	"$top/tests/install/check-libraries" "$staged"
}

# Each stage has its own, since another may be making one while it reads.
make_tarball() {
	local name=camring-${FUNCNAME[1]#stage_}
	plain_build
	in_build make dist "distdir=$name"
	tarball=$PWD/$name.tar.gz
}

stage_from_source() {
	git -C "$top" rev-parse 2>/dev/null || skip "it needs a git checkout"
	make_tarball
	"$top/tests/install/from-source" "$tarball" "file://$top"
}

stage_pip() {
	need python3-venv
	git -C "$top" rev-parse 2>/dev/null || skip "it needs a git checkout"
	make_tarball
	in_build make tests/fake-camera/fake-camera.la
	"$top/tests/python/check-install" "$tarball" "file://$top" "$work/plain"
}

need_vm() {
	need_debian_x86
	need busybox-static cpio e2fsprogs kmod mmdebstrap qemu-system-x86 xz-utils
}

vm_suite() {
	need_vm
	staged_install "$1"
	in_build make vm-programs
	cd "$top" || return
	tests/vm/run-in-vm env "CASES=${CASES-}" "tests/vm/$1.sh" "$work/plain" "$staged"
}

stage_vm_pictures() { vm_suite pictures; }
stage_vm_faults() { vm_suite faults; }
stage_vm_service() { vm_suite service; }

stage_packages() {
	need_vm
	need build-essential debhelper dh-python fakeroot lintian
	make_tarball
	in_build make vm-programs
	"$top/tests/install/build-packages" "$tarball" "$work/packages"
	cd "$top" || return
	tests/vm/run-in-vm tests/vm/packages.sh "$work/packages" "$work/plain"
}
