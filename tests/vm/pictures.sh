#!/bin/bash
# SPDX-License-Identifier: MIT
# The installed service turns what a real V4L2 driver delivers into the right picture.
# shellcheck source=tests/vm/guest.sh
. "$(dirname "$0")/guest.sh"

yuv_formats=(YUYV UYVY YVYU VYUY 422P YU12 YV12 NV12 NV21 NV16 NV61)
separate_plane_formats=(NM12 NM21 NM16 NM61 YM12 YM21 YM16)
rgb_formats=(RGB3 BGR3 BGR4 XR24 AR24 XB24 AB24 RGBP)
gray_formats=(GREY Y10 Y12 Y16)
bayer_formats=(BA81 GBRG GRBG RGGB BG10 GB10 BA10 RG10 BG12 GB12 BA12 RG12 BYR2 GB16 GR16 RG16)

stream_section() { # stream_section NAME CAMERA_FORMAT [KEY=VALUE...]
	printf '%s\n' "[stream $1]" "${@:3}"
	[[ " ${bayer_formats[*]} " != *" $2 "* ]] || echo 'develop = off'
}

load_with_reference() { # load_with_reference [VIVID_OPTION...]
	load_vivid "$@"
	take_reference 320 180
}

# A stream is named after the format, so the reader waits for the reload to take effect.
check_formats() { # check_formats FOURCC...
	local format gray
	for format; do
		{
			camera_section "format=$format" size=320x180 fps=15
			stream_section "$format" "$format"
		} >$config
		if [ "$format" = "$1" ]; then
			systemctl restart camring
			daemon=$(unit_property MainPID)
		else
			kill -HUP "$daemon"
		fi
		gray=()
		[[ " ${gray_formats[*]} " != *" $format "* ]] || gray=(gray)
		as alice compare "$format" $reference "${gray[@]}"
	done >/run/tests/results
	sed 's/ is within / /' /run/tests/results | paste -sd,
	systemctl stop camring
}

case_three_readers_get_colour_and_gray() {
	local format stream reader readers
	load_vivid
	take_reference 640 360
	for format in YUYV UYVY RGGB; do
		{
			camera_section "format=$format" size=640x360 fps=5
			stream_section "$format-rgb" "$format" format=rgb8
			stream_section "$format-gray" "$format" format=gray8
		} >$config
		systemctl restart camring
		equal "$(stat -c %U "/proc/$(unit_property MainPID)")" camring
		for stream in "$format-rgb" "$format-gray"; do
			readers=()
			for reader in 1 2 3; do
				as alice compare "$stream" $reference &
				readers+=($!)
			done
			for reader in "${readers[@]}"; do wait "$reader"; done
		done
	done >/run/tests/results
	uniq -c /run/tests/results
}

case_every_single_planar_format_matches() {
	load_with_reference
	check_formats "${yuv_formats[@]}" "${rgb_formats[@]}" "${gray_formats[@]}" \
		"${bayer_formats[@]}"
	logged 'USERPTR into'
	if logged MMAP; then fail "it fell back without need"; fi
}

# Here vivid puts YUYV 128 bytes into its buffer.
case_every_multi_planar_format_matches() {
	load_with_reference multiplanar=2
	check_formats YUYV NV12 RG10 "${separate_plane_formats[@]}"
	logged 'USERPTR into'
}

case_refused_userptr_falls_back_to_mmap() {
	load_with_reference allocators=1
	check_formats YUYV RG12
	logged 'MMAP \(USERPTR could not'
	load_with_reference allocators=1 multiplanar=2
	check_formats UYVY NM12
}

# The numbers are places in vivid's menus: BT.709 and BT.2020; limited and full range.
case_the_drivers_matrix_and_range_are_used() {
	local colours
	load_with_reference
	for colours in y_cbcr_encoding={2,6},quantization={1,2} \
		colorspace=1,y_cbcr_encoding=0,quantization=0; do
		control "$colours"
		check_formats YUYV
	done
}

case_controls_take_effect() {
	load_vivid
	control horizontal_flip=1,saturation=64
	take_reference 320 180
	load_vivid
	# The gain is inactive until the line after it is in effect.
	camera_keys=(control.horizontal_flip=yes control.saturation=64 control.gain=77
		control.gain_automatic=0 control.integer_64_bits=-5000000000
		'control.menu = Menu Item 4')
	small_config >$config
	systemctl start camring
	as alice compare front $reference
	equal "$(v4l2-ctl -C gain,integer_64_bits,menu | awk '{print $2}' | xargs)" '77 -5000000000 4'
}

case_an_unknown_control_lists_the_real_ones() {
	load_vivid
	camera_keys=(control.sharpness=3)
	small_config >$config
	refused 'failed' systemctl start camring
	eventually logged 'camring.ini:6: .*sharpness.*brightness'
}

case_a_missing_mode_lists_the_real_ones() {
	load_vivid
	camera_section format=YUYV size=1000x1000 >$config
	echo '[stream front]' >>$config
	refused 'failed' systemctl start camring
	eventually logged 'camring.ini:4: .*1000x1000.*640x360.*1920x1080'
	equal "$(unit_property ExecMainStatus)" 78
	equal "$(unit_property ActiveState)" failed
}

case_probe_prints_a_working_file() {
	load_vivid
	as alice camring probe --json | jq -e '.. | strings | select(. == "vivid")' >/dev/null
	as alice camring probe >$config
	systemctl start camring
	as alice camring snap "$(sed -n 's/^\[stream \(.*\)\].*/\1/p' $config)" /run/tests/shot.png
	equal "$(head -c 4 /run/tests/shot.png | tail -c 3)" PNG
}

install_staged "$@"
run_cases
