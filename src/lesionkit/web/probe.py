"""`python -m lesionkit.web.probe PORT` prints the local server's health, for a container's check."""

import os
import sys
from http.client import HTTPConnection, HTTPException


def main(port: int) -> int:
    token = os.environ.get("LESIONKIT_TOKEN")
    connection = HTTPConnection("127.0.0.1", port, timeout=10)
    try:
        connection.request("GET", "/v1/health", headers={"Authorization": f"Bearer {token}"} if token else {})
        answer = connection.getresponse()
        print(answer.read().decode())
    except (OSError, HTTPException) as error:
        print(f"No answer on port {port}: {error}")
        return 1
    finally:
        connection.close()
    return 0 if answer.status == 200 else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
