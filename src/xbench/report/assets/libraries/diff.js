/* diff 10.0.1, bundled by `make format`.

BSD 3-Clause License

Copyright (c) 2009-2015, Kevin Decker <kpdecker@gmail.com>
All rights reserved.

Redistribution and use in source and binary forms, with or without
modification, are permitted provided that the following conditions are met:

1. Redistributions of source code must retain the above copyright notice, this
   list of conditions and the following disclaimer.

2. Redistributions in binary form must reproduce the above copyright notice,
   this list of conditions and the following disclaimer in the documentation
   and/or other materials provided with the distribution.

3. Neither the name of the copyright holder nor the names of its
   contributors may be used to endorse or promote products derived from
   this software without specific prior written permission.

THIS SOFTWARE IS PROVIDED BY THE COPYRIGHT HOLDERS AND CONTRIBUTORS "AS IS"
AND ANY EXPRESS OR IMPLIED WARRANTIES, INCLUDING, BUT NOT LIMITED TO, THE
IMPLIED WARRANTIES OF MERCHANTABILITY AND FITNESS FOR A PARTICULAR PURPOSE ARE
DISCLAIMED. IN NO EVENT SHALL THE COPYRIGHT HOLDER OR CONTRIBUTORS BE LIABLE
FOR ANY DIRECT, INDIRECT, INCIDENTAL, SPECIAL, EXEMPLARY, OR CONSEQUENTIAL
DAMAGES (INCLUDING, BUT NOT LIMITED TO, PROCUREMENT OF SUBSTITUTE GOODS OR
SERVICES; LOSS OF USE, DATA, OR PROFITS; OR BUSINESS INTERRUPTION) HOWEVER
CAUSED AND ON ANY THEORY OF LIABILITY, WHETHER IN CONTRACT, STRICT LIABILITY,
OR TORT (INCLUDING NEGLIGENCE OR OTHERWISE) ARISING IN ANY WAY OUT OF THE USE
OF THIS SOFTWARE, EVEN IF ADVISED OF THE POSSIBILITY OF SUCH DAMAGE.
*/
var V=0,q=0;function N(k){if(++V%10==0&&Date.now()-q>=50){q=Date.now(),setTimeout(k,0);return}let{port1:e,port2:n}=new MessageChannel;e.onmessage=()=>{e.close(),k()},n.postMessage(void 0)}var L=class k{diff(e,n,t={}){let r;typeof t=="function"?(r=t,t={}):"callback"in t&&(r=t.callback);let f=this.castInput(e,t),a=this.castInput(n,t),s=this.removeEmpty(this.tokenize(f,t)),o=this.removeEmpty(this.tokenize(a,t));return this.diffWithOptionsObj(s,o,t,r)}diffWithOptionsObj(e,n,t,r){var f;let a=l=>{let P=[];for(let v=l;v;){let y=v.previousComponent;delete v.previousComponent,P.push(v),v=y}P.reverse(),i&&(P=this.expandDiscarded(P,i,t));let w=this.buildValues(P,n,e);if(w=this.postProcess(w,t),r){N(function(){r(w)});return}else return w},s=1,o=e.length+n.length;t.maxEditLength!=null&&(o=Math.min(o,t.maxEditLength));let d=(f=t.timeout)!==null&&f!==void 0?f:1/0,m=Date.now()+d,C=e.map(l=>this.normalizeToken(l,t)),p=n.map(l=>this.normalizeToken(l,t)),i=this.buildDiscardPlan(e,n,C,p,t),h=i?i.discard.oldSkNorm:C,g=i?i.discard.newSkNorm:p,c=g.length,u=h.length;if(i&&(o-=i.discard.discardedOld+i.discard.discardedNew),o<0){r&&N(function(){r(void 0)});return}let T={oldPos:-1,lastComponent:void 0},x=this.extractCommon(T,g,h,0,t);if(T.oldPos+1>=u&&x+1>=c)return a(T.lastComponent);let S=c+1,D=new Array(u+c+3);D[S]=T;let E=-1/0,O=1/0;T.oldPos+1>=u&&(O=-1),x+1>=c&&(E=1);let M=()=>{for(let l=Math.max(E,-s);l<=Math.min(O,s);l+=2){let P,w=D[S+l-1],v=D[S+l+1];w&&(D[S+l-1]=void 0);let y=v&&v.oldPos-l<c,j=w&&w.oldPos+1<u;if(!y&&!j){D[S+l]=void 0;continue}if(!j||y&&w.oldPos<v.oldPos?P=this.addToPath(v,!0,!1,0,t):P=this.addToPath(w,!1,!0,1,t),x=this.extractCommon(P,g,h,l,t),P.oldPos+1>=u&&x+1>=c)return a(P.lastComponent)||!0;D[S+l]=P,P.oldPos+1>=u&&(O=Math.min(O,l-1)),x+1>=c&&(E=Math.max(E,l+1))}s++};if(r)(function l(){N(function(){if(s>o||Date.now()>m)return r(void 0);M()||l()})})();else for(;s<=o&&Date.now()<=m;){let l=M();if(l)return l}}addToPath(e,n,t,r,f){let a=e.lastComponent;return a&&!f.oneChangePerToken&&a.added===n&&a.removed===t?{oldPos:e.oldPos+r,lastComponent:{count:a.count+1,added:n,removed:t,previousComponent:a.previousComponent}}:{oldPos:e.oldPos+r,lastComponent:{count:1,added:n,removed:t,previousComponent:a}}}extractCommon(e,n,t,r,f){let a=n.length,s=t.length,o=e.oldPos,d=o-r,m=0;for(;d+1<a&&o+1<s&&this.equals(t[o+1],n[d+1],f);)d++,o++,m++,f.oneChangePerToken&&(e.lastComponent={count:1,previousComponent:e.lastComponent,added:!1,removed:!1});return m&&!f.oneChangePerToken&&(e.lastComponent={count:m,previousComponent:e.lastComponent,added:!1,removed:!1}),e.oldPos=o,d}equals(e,n,t){return t.comparator?t.comparator(e,n):e===n}normalizeToken(e,n){return n.ignoreCase&&typeof e=="string"?e.toLowerCase():e}buildDiscardPlan(e,n,t,r,f){if(f.comparator||this.equals!==k.prototype.equals)return;let a=Math.min(t.length,r.length),s=0;for(;s<a&&t[s]===r[s];)s++;let o=new Set;for(let i=s;i<t.length;i++)o.add(t[i]);let d=new Set;for(let i=s;i<r.length;i++)d.add(r[i]);function m(i,h){let g=[],c=[];for(let u=s;u<i.length;u++)!Number.isNaN(i[u])&&h.has(i[u])&&(g.push(i[u]),c.push(u));return{skNorm:g,skToOrig:c}}let C=m(t,d),p=m(r,o);return{prefixLen:s,discard:{oldSkNorm:C.skNorm,newSkNorm:p.skNorm,oldSkToOrig:C.skToOrig,newSkToOrig:p.skToOrig,discardedOld:t.length-s-C.skNorm.length,discardedNew:r.length-s-p.skNorm.length}}}expandDiscarded(e,n,t){let{prefixLen:r,discard:f}=n,a=r+f.discardedOld+f.oldSkNorm.length,s=r+f.discardedNew+f.newSkNorm.length,o=[];function d(h,g,c){if(t.oneChangePerToken)for(let u=0;u<h;u++)o.push({added:g,removed:c,count:1});else h&&o.push({added:g,removed:c,count:h})}d(r,!1,!1);let m=0,C=0,p=r,i=r;for(let h of e)if(h.added)C+=h.count;else if(h.removed)m+=h.count;else{let g=0;for(let c=0;c<h.count;c++){let u=f.oldSkToOrig[m++],T=f.newSkToOrig[C++];(u!==p||T!==i)&&(d(g,!1,!1),g=0,d(u-p,!1,!0),d(T-i,!0,!1)),g++,p=u+1,i=T+1}d(g,!1,!1)}return d(a-p,!1,!0),d(s-i,!0,!1),o}removeEmpty(e){let n=[];for(let t=0;t<e.length;t++)e[t]&&n.push(e[t]);return n}castInput(e,n){return e}tokenize(e,n){return Array.from(e)}join(e){return e.join("")}postProcess(e,n){return e}get useLongestToken(){return!1}buildValues(e,n,t){let r=e.length,f=0,a=0,s=0;for(;f<r;f++){let o=e[f];if(o.removed)o.value=this.join(t.slice(s,s+o.count)),s+=o.count;else{if(!o.added&&this.useLongestToken){let d=n.slice(a,a+o.count);d=d.map(function(m,C){let p=t[s+C];return p.length>m.length?p:m}),o.value=this.join(d)}else o.value=this.join(n.slice(a,a+o.count));a+=o.count,o.added||(s+=o.count)}}return e}};var A=class extends L{tokenize(e){return e.slice()}join(e){return e}removeEmpty(e){return e}},I=new A;function W(k,e,n){return I.diff(k,e,n)}export{W as diffArrays};
