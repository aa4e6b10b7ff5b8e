# SPDX-License-Identifier: MIT
PKG_CHECK_MODULES([FREETYPE], [freetype2])

AC_ARG_WITH([default-font],
	[AS_HELP_STRING([--with-default-font=FILE], [the font of a text that names none @<:@DejaVu Sans, where Debian puts it@:>@])],
	[], [with_default_font=/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf])
AC_DEFINE_UNQUOTED([DEFAULT_FONT], ["$with_default_font"], [The font of a text that names none.])
