import {launchChromium} from "../e2e/support.js";
import * as s from "../e2e/page-support.js";
import {encode} from "../e2e/node_modules/@msgpack/msgpack/dist.esm/index.mjs";
const b=await launchChromium(), site=await s.serveStatic();
const p=await s.openPage(b,site.url);
const st=n=>Array.from({length:n},(_,i)=>[.5*i+.501,.001,.001]);
for (const k of ["one","many"]){
const plans=k=="one"?[st(360000)]:Array.from({length:5600},()=>st(64)); (k=="one"?plans[0][345678]:plans[5500][3])[1]=NaN;
await s.dropFiles(p,[{name:"a.msgpack",mimeType:"application/octet-stream",buffer:Buffer.from(encode({ok:true,trajectories:plans}))}]);
await p.locator("[data-hv-panel=plans] svg").first().waitFor();
console.log(k,await p.evaluate(async()=>{const r=document.querySelector("host-check").shadowRoot; const out=[];
const time=async(el)=>{const t=performance.now(); el.click(); await new Promise(f=>setTimeout(f,5)); while(r.querySelector(".hv [aria-busy], .hv details[open] > [data-hv-load]")) await new Promise(f=>setTimeout(f,2)); out.push(Math.round(performance.now()-t))};
await time(r.querySelector("[data-hv-in=bytes]")); await time(r.querySelector(".hv-tree [data-hv-target]").previousElementSibling);
await time([...r.querySelectorAll(".hv-tree details:not([open]) > summary")].at(-4));return out}));
await p.locator("[data-hv-panel=plans]").screenshot({path:`/tmp/views/big-${k}.png`});}
await b.close();
