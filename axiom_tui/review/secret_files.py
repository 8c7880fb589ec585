"""Files whose names say that they exist to hold secrets."""

import re

_DATA = r"(?:json|ya?ml|toml|ini|cfg|conf|xml|csv|txt|properties)"
_NAMES = (
    r"\.env(?:rc)?(?:[._-][^/]*)?|[^/]+\.env|\.flaskenv|\.dev\.vars(?:\.[^/]*)?",
    r"[^/]+\.env\.(?:local|dev|development|test|staging|prod|production)",
    r"id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][^/.]*)?|ssh_host_\w+_key",
    r"[^/]+\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|keytab)",
    rf"\.?(?:credentials|secrets?)|(?:[^/]*[._-])?(?:credentials|secrets?)(?:\.[^/]+)?\.{_DATA}",
    r"(?:client_secret|service[_-]?account)[^/]*\.json",
    r"[._]netrc|\.(?:git-credentials|npmrc|pypirc|pgpass|my\.cnf|htpasswd|s3cfg|vault-token)",
    r"[^/]+\.(?:tfstate|tfvars(?:\.json)?)|kubeconfig|\.kube/config|\.docker/config\.json",
    r"\.(?:ssh|gnupg|aws|secrets)/.+",
)
# An editor's or a person's copy holds the same.
_COPY = r"(?:~|\.(?:bak|backup|old|orig|save))?"
_SECRET = re.compile(rf"(?:^|/)(?:{'|'.join(_NAMES)}){_COPY}\Z", re.IGNORECASE)
_MEANT_TO_BE_SHARED = re.compile(
    r"(?:^|[/._-])(?:example|sample|template|dist)(?:\.\w+)?\Z|\.pub\Z", re.IGNORECASE
)


def is_secret_file(path: str) -> bool:
    return bool(_SECRET.search(path)) and not _MEANT_TO_BE_SHARED.search(path)
