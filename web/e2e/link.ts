import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** The way to a port on loopback, which a test can hang, cut and mend far quicker than the program there could restart. */
export class Link {
  port = 0;
  private readonly sockets = new Set<Socket>();
  private isCut = false;
  private readonly server = createServer((near) => {
    if (this.isCut) return near.resetAndDestroy();
    const far = connect(this.target, "127.0.0.1");
    for (const [from, to] of [
      [near, far],
      [far, near],
    ] as const) {
      this.sockets.add(from);
      from
        .on("error", () => to.destroy())
        .on("close", () => this.sockets.delete(from))
        .pipe(to);
    }
  });

  private constructor(private readonly target: number) {}

  static async to(address: string): Promise<Link> {
    const link = new Link(Number(new URL(address).port));
    await once(link.server.listen(0, "127.0.0.1").unref(), "listening");
    link.port = (link.server.address() as AddressInfo).port;
    return link;
  }

  /** Nothing passes on the connections that are open, and neither end is told. */
  hang() {
    for (const socket of this.sockets) socket.unpipe();
  }

  cut() {
    this.isCut = true;
    for (const socket of this.sockets) socket.destroy();
  }

  mend() {
    this.isCut = false;
  }
}
