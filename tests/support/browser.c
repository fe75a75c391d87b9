#include "support/browser.h"

#include "support/loop.h"
#include "support/process.h"
#include "support/records.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <arpa/inet.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static process *browser;
static bool is_firefox;
static FILE *commands;
static FILE *replies;
static const char *session;
static const char *complaints = "";
static json_t *last_reply;

bool browser_available(const char *name)
{
    const char *path = getenv("PATH");
    char *folders = strdup(path ? path : "");
    bool found = false;
    for (char *rest = folders; rest && !found;) {
        char program[PATH_MAX];
        snprintf(program, sizeof program, "%s/%s", strsep(&rest, ":"), name);
        found = access(program, X_OK) == 0;
    }
    free(folders);
    return found;
}

static json_t *receive(void)
{
    char *text = NULL;
    size_t capacity = 0;
    ck_assert_msg(getdelim(&text, &capacity, '\0', replies) > 0, "Chromium ended:\n%.4000s",
                  process_stderr(browser));
    json_decref(last_reply);
    last_reply = json_loads(text, JSON_ALLOW_NUL, NULL);
    const char *method = record_text(last_reply, "method");
    if (strcmp(method, "Log.entryAdded") == 0 || strcmp(method, "Runtime.exceptionThrown") == 0)
        complaints = textf("%s%s\n", complaints, text);
    free(text);
    return last_reply;
}

/* Takes `params`, which may be NULL. The result lasts until the next call. */
static json_t *call(const char *method, json_t *params)
{
    static int id;
    json_t *command = json_pack("{si ss so* ss*}", "id", ++id, "method", method, "params", params,
                                "sessionId", session);
    json_dumpf(command, commands, 0);
    json_decref(command);
    fputc('\0', commands);
    fflush(commands);
    while (json_integer_value(json_object_get(receive(), "id")) != id)
        continue;
    return json_object_get(last_reply, "result");
}

void browser_new_tab(void)
{
    session = NULL;
    const json_t *tab = call("Target.createTarget", json_pack("{ss}", "url", "about:blank"));
    const json_t *attached =
        call("Target.attachToTarget",
             json_pack("{ss sb}", "targetId", record_text(tab, "targetId"), "flatten", true));
    session = textf("%s", record_text(attached, "sessionId"));
    call("Log.enable", NULL);
    call("Runtime.enable", NULL);
}

void browser_start(void)
{
    const char *in = scratch_path("browser-in");
    const char *out = scratch_path("browser-out");
    shell("mkfifo '%s' '%s'", in, out);
    /* Only root needs --no-sandbox. No name resolves, so the browser cannot leave loopback. */
    browser = process_start(
        "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync "
        "--disable-background-networking --disable-component-update --disable-dev-shm-usage "
        "--host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' --window-size=1360,800 "
        "--remote-debugging-pipe --user-data-dir='%s' %s 3<'%s' 4>'%s'",
        scratch_path("browser"), geteuid() == 0 ? "--no-sandbox" : "", in, out);
    commands = fopen(in, "we");
    replies = fopen(out, "re");
    ck_assert(commands && replies);
    browser_new_tab();
}

/* Each of Marionette's messages is its length, a colon and JSON. */
static json_t *receive_from_firefox(void)
{
    for (int c; (c = fgetc(replies)) != ':';)
        ck_assert_msg(c != EOF, "Firefox ended:\n%.4000s", process_stderr(browser));
    json_decref(last_reply);
    last_reply = json_loadf(replies, JSON_DISABLE_EOF_CHECK, NULL);
    return last_reply;
}

/* As call(). */
static json_t *call_firefox(const char *method, json_t *params)
{
    json_t *command = json_pack("[i i s o]", 0, 1, method, params);
    char *text = json_dumps(command, JSON_ENSURE_ASCII);
    fprintf(commands, "%zu:%s", strlen(text), text);
    fflush(commands);
    free(text);
    json_decref(command);
    return json_array_get(receive_from_firefox(), 3);
}

void browser_start_firefox(void)
{
    const char *profile = scratch_path("firefox");
    shell("mkdir '%s'", profile);
    /* No name resolves, so the browser cannot leave loopback. */
    scratch_write("firefox/user.js", "user_pref('marionette.port', 0);\n"
                                     "user_pref('network.dns.disabled', true);\n"
                                     "user_pref('network.proxy.type', 0);\n"
                                     "user_pref('network.trr.mode', 5);\n");
    is_firefox = true;
    browser = process_start("firefox-esr --headless --marionette --profile '%s'", profile);
    const char *port_file = scratch_path("firefox/MarionetteActivePort");
    wait_until(*file_text(port_file));
    const struct sockaddr_in address = {.sin_family = AF_INET,
                                        .sin_port =
                                            htons((uint16_t)strtol(file_text(port_file), NULL, 10)),
                                        .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ck_assert(fd >= 0 && connect(fd, (const struct sockaddr *)&address, sizeof address) == 0);
    commands = fdopen(dup(fd), "w");
    replies = fdopen(fd, "r");
    ck_assert(commands && replies);
    receive_from_firefox();
    call_firefox("WebDriver:NewSession", json_object());
}

/* Chromium ends when its pipe does. */
void browser_stop(void)
{
    if (is_firefox)
        call_firefox("Marionette:Quit", json_object());
    fclose(commands);
    process_wait(browser);
    fclose(replies);
}

void browser_visit(const char *url)
{
    if (is_firefox)
        call_firefox("WebDriver:Navigate", json_pack("{ss}", "url", url));
    else
        call("Page.navigate", json_pack("{ss}", "url", url));
}

const char *browser_eval(const char *format, ...)
{
    FORMAT_ARGUMENTS(script, format);
    const char *guarded = textf("try { String(%s) } catch (error) { String(error) }", script);
    if (is_firefox) {
        json_t *params = json_pack(
            "{ss s[]}", "script",
            textf("try { return String(%s) } catch (error) { return String(error) }", script),
            "args");
        return textf("%s", record_text(call_firefox("WebDriver:ExecuteScript", params), "value"));
    }
    const json_t *result =
        call("Runtime.evaluate", json_pack("{ss sb}", "expression", guarded, "userGesture", true));
    return textf("%s", record_text(json_object_get(result, "result"), "value"));
}

void browser_expect(const char *script, const char *text)
{
    const uint64_t since_ms = now_ms();
    const char *seen;
    while (!strstr(seen = browser_eval("%s", script), text)) {
        ck_assert_msg(now_ms() - since_ms < PATIENCE_MS, "no %s in %s:\n%.2000s\n%.2000s", text,
                      script, seen, complaints);
        usleep(100 * 1000);
    }
}

/* All in one step: a live page may move between taking aim and pressing a mouse button. */
void browser_click(const char *selector)
{
    browser_expect(textf("(e => { e.scrollIntoView({block: 'center'}); "
                         "const r = e.getBoundingClientRect(); "
                         "if (!e.contains(document.elementFromPoint(r.x + 5, r.y + 5))) return; "
                         "e.focus(); e.click(); return 'clicked' })(document.querySelector(`%s`))",
                         selector),
                   "clicked");
}

void browser_type(const char *text)
{
    for (; *text; text++)
        call("Input.insertText", json_pack("{ss#}", "text", text, 1));
}

void browser_tab_back(void)
{
    call("Input.dispatchKeyEvent", json_pack("{ss ss si si}", "type", "keyDown", "key", "Tab",
                                             "windowsVirtualKeyCode", 9, "modifiers", 8));
}

void browser_paste(void)
{
    call("Input.dispatchKeyEvent", json_pack("{ss s[s]}", "type", "keyDown", "commands", "paste"));
}

void browser_set_scheme(const char *scheme)
{
    call("Emulation.setEmulatedMedia",
         json_pack("{s[{ss ss}]}", "features", "name", "prefers-color-scheme", "value", scheme));
}

void browser_set_width(int pixels)
{
    call("Emulation.setDeviceMetricsOverride",
         json_pack("{si si si sb}", "width", pixels, "height", 800, "deviceScaleFactor", 1,
                   "mobile", false));
}

const char *browser_complaints(void)
{
    return complaints;
}

void browser_photograph(const char *name)
{
    const char *folder = getenv("KSETTLE_SCREENSHOTS");
    for (const char *const *scheme = KSETTLE_LIST("light", "dark"); folder && *scheme; scheme++) {
        browser_set_scheme(*scheme);
        const char *picture = record_text(call("Page.captureScreenshot", NULL), "data");
        shell("base64 -d '%s' >'%s/%s-%s.png'", scratch_write("picture", picture), folder, name,
              *scheme);
    }
}
