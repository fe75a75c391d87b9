# shellcheck shell=bash
# Makes the keys, tokens and kubeconfig of a throwaway control plane.

new_key() {
    openssl ecparam -name prime256v1 -genkey -noout -out "$1"
}

# make_certificates DIR
make_certificates() {
    local names=IP:127.0.0.1,IP:::1,IP:10.96.0.1,DNS:localhost,DNS:kubernetes,DNS:kubernetes.default.svc
    new_key "$1/ca.key"
    new_key "$1/server.key"
    new_key "$1/service-account.key"
    openssl req -x509 -days 365 -subj /CN=ksettle-test-ca -key "$1/ca.key" -out "$1/ca.crt"
    openssl req -new -subj /CN=kube-apiserver -key "$1/server.key" |
        openssl x509 -req -days 365 -set_serial 1 -CA "$1/ca.crt" -CAkey "$1/ca.key" \
            -extfile <(printf 'subjectAltName=%s\nextendedKeyUsage=serverAuth\n' "$names") \
            -out "$1/server.crt" 2>"$1/openssl.log"
}

# add_token DIR USER BYTES GROUP
add_token() {
    local token
    token=$(openssl rand -hex $(($3 / 2)))
    printf %s "$token" >"$1/$2.token"
    echo "$token,$2,$2,$4" >>"$1/tokens.csv"
}

# make_tokens DIR
make_tokens() {
    add_token "$1" admin 32 system:masters
    add_token "$1" large 16384 system:masters
    add_token "$1" nobody 32 guests
}

# make_kubeconfig DIR
make_kubeconfig() {
    cat >"$1/kubeconfig" <<END
apiVersion: v1
kind: Config
current-context: throwaway
contexts:
- name: throwaway
  context: {cluster: throwaway, user: admin}
clusters:
- name: throwaway
  cluster:
    server: $(<"$1/url")
    certificate-authority-data: $(openssl base64 -A -in "$1/ca.crt")
users:
- name: admin
  user:
    token: "$(<"$1/admin.token")"
END
}
