/*
 * ksettle: watches, caches, judges and reconciles Kubernetes objects on a libuv loop.
 *
 * These rules hold for every header:
 *
 * - Use a client, and all that comes from it, on the thread that runs its loop, unless a comment
 *   allows more. Clients share nothing, so each may have a thread of its own. What needs no client,
 *   such as an error, a set of rules or a parsed object, is for one thread at a time.
 * - A call that can fail returns 0 or a negative ksettle_code. Its last parameter, which may be
 *   NULL, then receives an error that the caller frees; on success it is left as it was. A call
 *   that failed never calls back.
 * - Callbacks come from the loop, never from inside the call that caused them. Any call is legal in
 *   them, closing included. What they are given is borrowed until they return.
 * - A `_fn`, such as an index or a rule, computes a value. It may run inside a call, so it must not
 *   start or close anything.
 * - `_new` and `_parse` pair with `_free` or `_unref`. A client, and a handle that was started
 *   on one, is ended with `_close`: it makes no callback after that, and must not be used once
 *   control returns to the loop.
 * - A `json_t *` that is returned is a new reference. Any other pointer from a getter is borrowed.
 * - Later versions may add values to any enum, and fields anywhere in a struct. Set fields by name,
 *   and build a program with the headers of the library that it runs with.
 * - A namespace is ignored where the resource has none.
 * - Option structs begin with their size (see KSETTLE_OPTS). Zero is the default of every field.
 *   Strings and lists are copied.
 * - Text from the cluster is valid UTF-8, but may hold control characters: escape it for its place.
 * - The library never exits, and prints only a log that has no callback. No input makes it
 *   abort; without NDEBUG, it asserts its own invariants.
 *
 * Start with client.h, which also sends single requests. Then gate.h waits for a release,
 * informer.h keeps a cache and controller.h reconciles. operator.h is the rest of an operator's
 * program, and embed.h is for a program that has no libuv loop.
 */
#ifndef KSETTLE_H
#define KSETTLE_H

#include <ksettle/client.h>
#include <ksettle/common.h>
#include <ksettle/controller.h>
#include <ksettle/embed.h>
#include <ksettle/gate.h>
#include <ksettle/informer.h>
#include <ksettle/object.h>
#include <ksettle/operator.h>
#include <ksettle/rules.h>
#include <ksettle/testing.h>

#endif
