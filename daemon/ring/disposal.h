/* SPDX-License-Identifier: MIT */
/*
 * Closing what a client has had a hand in. A descriptor that it sends can make close() wait as long
 * as it likes (a lingering socket, a FUSE file), and so can a socket in which one lies unread.
 */
#pragma once

/* Closes both on another thread, the socket after emptying it. @sent may be -1. */
void ring_dispose(int socket, int sent);
