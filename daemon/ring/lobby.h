/* SPDX-License-Identifier: MIT */
/* A listening socket, and the clients that have connected to it but not yet said hello. */
#pragma once

#include "daemon/ring/writer.h"
#include "ring/message.h"

/* The lobby closes both descriptors afterwards, unless the greeter has moved them away. */
struct ring_visitor {
	int socket;
	int page_fd; /* or -1 */
	struct ring_hello hello;
};

typedef void ring_greeter(void *context, struct ring_visitor *visitor);

struct ring_lobby;

/* Takes @listener, even if it fails. @greet gets each well-formed hello. */
int ring_lobby_new(sd_event *event, int listener, ring_greeter *greet, void *context,
		   struct ring_lobby **lobby);
void ring_lobby_free(struct ring_lobby *lobby);
CAMRING_DEFINE_AUTO(ring_lobby)

/* Tells a client why not. @err is a negative errno. */
void ring_refuse(int socket, int err, const char *reason);
