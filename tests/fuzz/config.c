// SPDX-License-Identifier: MIT
/* Any bytes as a configuration file: they are taken within the limits, or refused by name. */
#include "daemon/config/config.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CAMRING_AUTO(config) *config = NULL;
	struct camring_error error = {};

	if (config_parse("fuzz.ini", (const char *)data, size, &config, &error) < 0) {
		REQUIRE(!config && strstr(error.text, "fuzz.ini"));
		return 0;
	}
	REQUIRE(config->camera_count <= CONFIG_MAX_CAMERAS);
	REQUIRE(config->stream_count <= CONFIG_MAX_STREAMS);
	for (unsigned i = 0; i < config->stream_count; i++)
		REQUIRE(config->streams[i]->camera);
	return 0;
}
