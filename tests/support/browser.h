/* One page in headless Chromium, driven through its debugging pipe. One for each test. */
#ifndef TEST_SUPPORT_BROWSER_H
#define TEST_SUPPORT_BROWSER_H

#include <ksettle/common.h>

/* Whether `chromium` is on PATH. */
bool browser_available(void);

void browser_start(void);
void browser_stop(void);
void browser_visit(const char *url);

/* Evaluates JavaScript, and gives the result, or what was thrown, as text. */
const char *browser_eval(const char *format, ...) KSETTLE_PRINTF(1, 2);

/* Waits until what `script` gives holds `text`. */
void browser_expect(const char *script, const char *text);

/* Exceptions and console errors so far, such as refusals by a Content-Security-Policy. */
const char *browser_complaints(void);

/* Where KSETTLE_SCREENSHOTS names a folder, saves NAME-light.png and NAME-dark.png in it. */
void browser_photograph(const char *name);

#endif
