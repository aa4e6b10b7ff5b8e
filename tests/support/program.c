// SPDX-License-Identifier: MIT
#include "tests/support/program.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXIT_CANNOT_RUN 127

static void redirect(int target, const char *path, int flags)
{
	int fd = open(path, flags | O_CLOEXEC);

	if (fd < 0 || dup2(fd, target) < 0)
		_exit(EXIT_CANNOT_RUN);
}

static void change_environment(const char *const *changes)
{
	for (; changes && *changes; changes++) {
		if (strchr(*changes, '='))
			putenv((char *)*changes);
		else
			unsetenv(*changes);
	}
}

struct program program_start(const char *const *argv, const char *const *environment,
			     const char *input_path)
{
	struct program program = { .out_path = temp_file("out", ""),
				   .err_path = temp_file("err", "") };

	program.pid = fork();
	if (program.pid == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		redirect(STDIN_FILENO, input_path ? input_path : "/dev/null", O_RDONLY);
		redirect(STDOUT_FILENO, program.out_path, O_WRONLY);
		redirect(STDERR_FILENO, program.err_path, O_WRONLY);
		change_environment(environment);
		execvp(argv[0], (char *const *)argv);
		perror(argv[0]);
		_exit(EXIT_CANNOT_RUN);
	}
	ck_assert_int_gt(program.pid, 0);
	return program;
}

bool program_has_ended(const struct program *program)
{
	siginfo_t info = {};

	return waitid(P_PID, (id_t)program->pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0 ||
	       info.si_pid != 0;
}

struct outcome program_wait(const struct program *program)
{
	struct outcome outcome;
	int status;

	ck_assert_int_eq(waitpid(program->pid, &status, 0), program->pid);
	outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	outcome.out = read_file(program->out_path, &outcome.out_size);
	outcome.err = read_file(program->err_path, NULL);
	return outcome;
}

struct outcome program_run(const char *const *argv, const char *const *environment,
			   const char *input_path)
{
	struct program program = program_start(argv, environment, input_path);

	return program_wait(&program);
}

char *preload_setting(const char *built_name)
{
	void *sanitizer = dlsym(RTLD_DEFAULT, "__asan_init");
	Dl_info runtime;

	if (sanitizer && dladdr(sanitizer, &runtime) && strstr(runtime.dli_fname, ".so"))
		return text_printf("LD_PRELOAD=%s:%s", runtime.dli_fname, built_path(built_name));
	return text_printf("LD_PRELOAD=%s", built_path(built_name));
}
