/* SPDX-License-Identifier: MIT */
/* The subcommands. Each gets its own name as argv[0] ("camring cat") and returns an exit status. */
#pragma once

int command_list(int argc, char **argv);
int command_stat(int argc, char **argv);
int command_top(int argc, char **argv);
int command_snap(int argc, char **argv);
int command_cat(int argc, char **argv);
int command_probe(int argc, char **argv);
int command_convert(int argc, char **argv);
