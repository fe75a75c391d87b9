// poll-leader LEASE: a server with a poll loop of its own, whose worker thread acts only while this
// process holds the Lease. On SIGTERM it hands the Lease over.
#include <ksettle.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <iostream>
#include <poll.h>
#include <sys/signalfd.h>
#include <thread>

static void work(const ksettle_election *election, const std::atomic<bool> &stopping)
{
    for (bool led = false; !stopping; std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
        const bool leading = ksettle_election_leading(election); // ask just before each action
        if (leading != led)
            std::cout << (leading ? "leading" : "standing by") << std::endl;
        led = leading;
    }
}

static void on_log(ksettle_log_level level, const char *message, void * /*arg*/)
{
    if (level <= KSETTLE_LOG_INFO)
        std::cerr << message << '\n';
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        std::cerr << "usage: poll-leader LEASE\n";
        return 2;
    }
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);

    ksettle_client_opts client_opts{};
    client_opts.size = sizeof client_opts;
    client_opts.on_log = on_log;
    ksettle_election_opts election_opts{};
    election_opts.size = sizeof election_opts;
    election_opts.name = argv[1];

    ksettle_loop *loop = nullptr;
    ksettle_election *election = nullptr;
    ksettle_error *error = nullptr;
    if (ksettle_loop_new(&client_opts, &loop, &error) ||
        ksettle_election_start(ksettle_loop_client(loop), &election_opts, &election, &error)) {
        std::cerr << "poll-leader: " << ksettle_error_message(error) << '\n';
        ksettle_error_free(error);
        ksettle_loop_close(loop);
        return 1;
    }

    std::atomic<bool> stopping{false};
    std::thread worker(work, election, std::cref(stopping));
    pollfd sources[] = {{signalfd(-1, &signals, SFD_CLOEXEC), POLLIN, 0},
                        {ksettle_loop_fd(loop), POLLIN, 0}}; // and the server's own sockets
    while (!sources[0].revents) {
        if (poll(sources, std::size(sources), -1) > 0 && sources[1].revents)
            ksettle_loop_step(loop);
    }

    // The worker ends first: another process may lead as soon as the Lease is released.
    stopping = true;
    worker.join();
    bool stopped = false;
    const ksettle_stopped_cb on_stopped = [](void *flag) { *static_cast<bool *>(flag) = true; };
    const ksettle_done_fn is_set = [](void *flag) { return *static_cast<const bool *>(flag); };
    ksettle_election_stop(election, 0, on_stopped, &stopped);
    ksettle_loop_wait(loop, is_set, &stopped, 10000);
    ksettle_loop_close(loop);
    return 0;
}
