/* Headless Chromium, driven through its debugging pipe, or Firefox. One for each test. */
#ifndef TEST_SUPPORT_BROWSER_H
#define TEST_SUPPORT_BROWSER_H

#include <ksettle/common.h>

/* Scripts and selectors for the live page. */
#define TEXT(selector) "document.querySelector('" selector "').innerText"
#define ALL(selector)                                                                              \
    "'<' + [...document.querySelectorAll('" selector "')].map(e => e.textContent) + '>'"
#define NAMES ALL(".row .name")
#define BANNER "document.querySelector('#banner:not([hidden])')?.innerText ?? 'no banner'"
#define ROW(name) "[data-key$=\"/" name "\"]"

/* Whether "chromium" or "firefox-esr" is on PATH. */
bool browser_available(const char *name);

void browser_start(void);

/* Firefox, through Marionette. It can only visit, click, evaluate and expect. */
void browser_start_firefox(void);

void browser_stop(void);

/* All other calls go to the newest tab. */
void browser_new_tab(void);
void browser_visit(const char *url);

/* Focuses and clicks the first element that matches, once there is one that nothing covers. */
void browser_click(const char *selector);

/* Into whatever has the focus, a letter at a time. */
void browser_type(const char *text);

/* Presses Shift+Tab. */
void browser_tab_back(void);

/* Pastes the clipboard into whatever has the focus. */
void browser_paste(void);

/* "light" or "dark". */
void browser_set_scheme(const char *scheme);
void browser_set_width(int pixels);

/* Evaluates JavaScript, and gives the result, or what was thrown, as text. */
const char *browser_eval(const char *format, ...) KSETTLE_PRINTF(1, 2);

/* Waits until what `script` gives holds `text`. */
void browser_expect(const char *script, const char *text);

/* Exceptions and console errors so far, such as refusals by a Content-Security-Policy. */
const char *browser_complaints(void);

/* Where KSETTLE_SCREENSHOTS names a folder, saves NAME-light.png and NAME-dark.png in it. */
void browser_photograph(const char *name);

#endif
