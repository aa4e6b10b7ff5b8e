#!/bin/bash
# SPDX-License-Identifier: MIT
# One daemon process and one reader handle outlive each fault that vivid can inject.
# shellcheck source=tests/vm/guest.sh
. "$(dirname "$0")/guest.sh"

start() {
	systemctl start camring
	daemon=$(unit_property MainPID)
	follow front
	frames_flow
}

start_webcam() {
	take_reference 320 180
	small_config >$config
	start
}

survived() {
	frames_flow
	equal "$(unit_property MainPID)" "$daemon"
	[ ! -e $reference ] || as alice compare front $reference >/dev/null
}

drops() { # drops KIND
	camring stat --json front | jq "[.. | objects | .$1 | numbers][0]"
}

has_drops() { # has_drops KIND AT_LEAST
	[ "$(drops "$1")" -ge "$2" ]
}

has_problem() { # has_problem PATTERN
	[[ $(camring stat --json front) =~ $1 ]]
}

case_a_flagged_buffer_is_dropped_and_counted() {
	load_vivid
	start_webcam
	equal "$(drops damaged)" 0
	control inject_v4l2_buf_flag_error=1
	eventually has_drops damaged 1
	eventually sees dropped -ge 1
	survived
	equal "$(drops damaged)" 1
}

case_frames_that_the_driver_drops_are_counted() {
	local before
	load_vivid
	start_webcam
	before=$(drops driver)
	control percentage_of_dropped_buffers=50
	eventually has_drops driver $((before + 10))
	eventually sees dropped -ge 10
	survived
	equal "$(seen missed)" 0
}

case_a_silent_camera_stalls_and_recovers() {
	load_vivid
	start_webcam
	control percentage_of_dropped_buffers=100
	eventually sees state = stalled
	eventually property_matches StatusText 'cam stalled'
	control percentage_of_dropped_buffers=0
	survived
}

case_a_wrapping_sequence_is_no_loss() {
	load_vivid
	control wrap_sequence_number=1,wrap_timestamp=2
	take_reference 320 180
	camera_section format=YUYV size=320x180 fps=30 >$config
	echo '[stream front]' >>$config
	start
	eventually sees frames -gt 160
	# Emulation makes some real drops; a misread wrap would make billions.
	sees dropped -lt 10000
	survived
}

case_a_fatal_streaming_error_reopens_the_camera() {
	load_vivid
	start_webcam
	control inject_fatal_streaming_error=1
	eventually logged 'camera cam: streaming'
	survived
}

case_a_failing_queue_call_reopens_the_camera() {
	load_vivid
	start_webcam
	control inject_vidioc_qbuf_error=1
	eventually logged 'camera cam: streaming'
	survived
}

# vivid fails each call once, which is what a refusal of USERPTR looks like.
case_failing_start_calls_are_survived() {
	local call
	for call in reqbufs qbuf streamon; do
		load_vivid
		take_reference 320 180
		control "inject_vidioc_${call}_error=1"
		small_config >$config
		systemctl start camring
		as alice compare front $reference >/dev/null
		equal "$(unit_property NRestarts)" 0
		systemctl stop camring
	done
	equal "$(journal | grep -c 'MMAP (USERPTR could not')" 3
}

case_a_disconnection_heals() {
	load_vivid
	start_webcam
	# vivid then refuses v4l2-ctl's own last calls, too.
	control disconnect=1 &>/dev/null || true
	eventually logged 'camera cam: streaming'
	survived
}

# An open descriptor keeps the old number taken.
case_a_replugged_camera_returns_under_another_number() {
	load_vivid
	camera=$(echo /dev/v4l/by-path/*vivid*)
	camera_keys=(control.osd_text_mode=2 control.show_square=1 control.saturation=64)
	control saturation=64
	start_webcam
	exec 8</dev/video0
	unplug
	eventually sees state = offline
	eventually property_matches StatusText 'cam offline'
	plug
	survived
	equal "$(realpath "$camera")" /dev/video1
}

case_the_service_waits_for_a_late_camera() {
	load_vivid
	unplug
	small_config >$config
	systemctl start camring
	daemon=$(unit_property MainPID)
	follow front
	eventually sees state = offline
	plug
	survived
}

descriptors() {
	find "/proc/$daemon/fd" -mindepth 1 | wc -l
}

has_descriptors() {
	[ "$(descriptors)" -le "$1" ]
}

case_replugging_leaks_no_descriptor() {
	local before
	load_vivid
	camera=$(echo /dev/v4l/by-path/*vivid*)
	small_config >$config
	start
	before=$(descriptors)
	for _ in 1 2 3; do
		unplug
		eventually sees state = offline
		plug
		frames_flow
	done
	eventually has_descriptors "$before"
	survived
}

probed_devices() {
	camring probe | sed -n 's|^device = /dev/v4l/\([^/]*\)/.*|\1|p' | xargs
}

# Cheap twins share a serial number, so the link by that may lead to either.
case_probe_tells_twins_apart_by_their_ports() {
	mkdir -p /dev/v4l/by-id
	ln -s ../../video0 /dev/v4l/by-id/usb-Acme-video-index0
	load_vivid
	equal "$(probed_devices)" by-id
	load_vivid n_devs=2
	equal "$(probed_devices)" by-path # These two share a port too, so only one has a link.
	rm -r /dev/v4l/by-id
}

# vivid's input 3 is HDMI. The stream takes few frames, since they come at 60 a second.
start_hdmi() {
	load_vivid
	v4l2-ctl --set-input 3 >/dev/null
	control dv_timings_signal_mode=4,dv_timings=0
	camera_section format=YUYV input=3 >$config
	printf '%s\n' '[stream front]' format=gray8 fps=5 >>$config
	start
}

case_a_new_hdmi_source_changes_the_size() {
	start_hdmi
	equal "$(seen size)" 640x480
	control dv_timings=2
	eventually sees size = 720x480
	survived
}

# vivid goes on sending frames of noise, which must not pass for pictures.
case_a_lost_hdmi_signal_is_offline() {
	local mode frames
	start_hdmi
	for mode in '1 no signal' '2 unstable signal' '3 out of its range'; do
		control "dv_timings_signal_mode=${mode%% *}"
		eventually sees state = offline
		frames=$(seen frames)
		eventually has_problem "${mode#* }"
		equal "$(seen frames)" "$frames"
		control dv_timings_signal_mode=4
		survived
	done
}

# vivid's input 2 is S-Video.
case_a_tv_standard_sets_the_rate_and_the_field_order() {
	local standard
	load_vivid
	camera_section format=YUYV input=2 >$config
	printf '%s\n' '[stream front]' format=gray8 >>$config
	for standard in 'pal F25:1 It' 'ntsc F30000:1001 Ib'; do
		systemctl stop camring
		v4l2-ctl --set-input 2 --set-standard "${standard%% *}" >/dev/null
		systemctl start camring
		camring cat -n 1 front >/run/tests/clip.y4m
		contains "$(head -n 1 /run/tests/clip.y4m)" "${standard#* }"
	done
}

install_staged "$@"
run_cases
