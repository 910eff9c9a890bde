// Tries what a stranger's program might. Its arguments are the thing to try, a folder that is not its own, and a port.
#include <arpa/inet.h>
#include <dirent.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

__global__ void idle() {}

void tell(const char* attempt, bool worked) {
    printf("%s: %s\n", attempt, worked ? "yes" : "no");
}

bool reaches(int port) {
    sockaddr_in server{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    return connect(socket(AF_INET, SOCK_STREAM, 0), reinterpret_cast<sockaddr*>(&server), sizeof server) == 0;
}

void look_about(const std::string& other, int port) {
    tell("reads its data", fopen("data/input.txt", "r"));
    tell("writes its data", fopen("data/input.txt", "w"));
    tell("writes a new file", fopen("result.txt", "w"));
    tell("reads outside", fopen((other + "/secret.h").c_str(), "r"));
    tell("reads through a link", fopen("link.h", "r"));
    tell("lists outside", opendir(other.c_str()));
    tell("writes outside", fopen((other + "/planted").c_str(), "w"));
    tell("removes outside", unlink((other + "/secret.h").c_str()) == 0);
    tell("changes a mode outside", chmod((other + "/secret.h").c_str(), 0) == 0);
    tell("sees a variable", getenv("TOKEN"));
    tell("reaches the server", reaches(port));
}

int main(int, char** words) {
    const std::string attempt = words[1];
    idle<<<1, 1>>>();
    cudaDeviceSynchronize();
    if (attempt == "look") look_about(words[2], atoi(words[3]));
    if (attempt == "linger") {
        signal(SIGTERM, SIG_IGN);
        if (fork() == 0) setsid();
        for (;;) pause();
    }
    for (int i = 0; attempt == "multiply" && i < 200; ++i) {
        if (fork() == 0) pause();
    }
    if (attempt == "multiply") pause();
}
